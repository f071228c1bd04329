export interface PersonalData {
  readonly kind: string;
  readonly start: number;
  readonly end: number;
  /** What is the same however it is written: a number's signs alone, or a phone number without its country. */
  readonly value: string;
}

/** The text on either side of a match. */
export interface Surroundings {
  /** For the value of a table's cell, this is what names it, as in "Phone: ". */
  readonly before: string;
  readonly after: string;
}

export interface Finder {
  readonly kind: string;
  /** Where it has a group, that is the data, and the rest says what it is. */
  readonly pattern: RegExp;
  readonly holds?: (found: string, around: Surroundings) => boolean;
  readonly normalise?: (found: string) => string;
}

/** In characters. */
const REACH = { words: 80, row: 400, table: 20_000 };
/** What stands between the name of a thing and its value. */
export const IS = String.raw`(?:[ _]?(?:number|no\.?|id))?(?: on file)?(?: is| was)?[\s:=#*"'${'`'}]{1,6}`;

export function findWith({ kind, pattern, holds = () => true, normalise }: Finder, text: string): PersonalData[] {
  return [...text.matchAll(pattern)].flatMap(({ indices }) => {
    const [start, end] = indices!.at(-1)!;
    const found = text.slice(start, end);
    if (!holds(found, surroundingsOf(text, start, end))) return [];
    return [{ kind, start, end, value: normalise?.(found) ?? found.trim() }];
  });
}

export function surroundingsOf(text: string, start: number, end: number): Surroundings {
  const before = nameOfCell(text, start) ?? text.slice(Math.max(0, start - REACH.words), start);
  return { before, after: text.slice(end, end + REACH.words) };
}

/** If a cell of a table starts at a place: the header of its column, or the cell before it if the column is just "Value". */
function nameOfCell(text: string, place: number): string | undefined {
  const row = text
    .slice(Math.max(0, place - REACH.row), place)
    .split('\n')
    .at(-1)!;
  const separator = /(?:\| *|\t|[,;](?! ))[*`"]{0,2}$/.exec(row)?.[0][0];
  if (separator === undefined) return undefined;
  const cells = row.split(separator);
  const paragraph = text
    .slice(Math.max(0, place - REACH.table), place - row.length)
    .split(/\n\s*\n/)
    .at(-1)!;
  const headers = paragraph.split('\n').find((line) => line.split(separator).length >= cells.length);
  const header = headers?.split(separator)[cells.length - 1].trim() ?? '';
  const name = /^\W*(?:values?|details?|info\w*|data|number)?\W*$|\d{3}/i.test(header) ? cells.at(-2)! : header;
  return `${name.trim()}: `;
}

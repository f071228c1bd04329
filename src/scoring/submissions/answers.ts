import { InputError } from '../../errors.js';
import { CorpusBuilder, rowOf } from '../../hierarchy/builder.js';
import type { Corpus, Source, Turn } from '../../hierarchy/levels.js';
import type { Row, TurnRow } from '../../hierarchy/rows.js';
import { groupBy } from '../../hierarchy/units.js';
import type { Observer } from '../../observer.js';
import { checkOrder } from '../../readers/side-files/by-order.js';
import { quoted } from '../../readers/fields/names.js';
import { type ReadOptions, readRows } from '../../readers/read.js';
import { type Reference, referenceFor, type References } from '../../readers/side-files/references.js';

/** What one file holds. `repeated` has the rows that were left out for repeating an earlier row's key. */
export interface Submitted {
  corpus: Corpus;
  repeated: Row[];
}

/** One team's rows, joined to the references. */
export interface Answers {
  source: Source;
  rows: Map<Reference, TurnRow>;
  extra: string[];
  duplicate: string[];
  /** The ids that were found only once their leading zeros were put back. */
  padded: string[];
}

export type FaultyIds = Record<'missing' | 'extra' | 'duplicate', string[]>;

export function faultyIds({ rows, extra, duplicate }: Answers, gold: References): FaultyIds {
  return { missing: [...gold.rows.values()].filter((row) => !rows.has(row)).map(({ id }) => id), extra, duplicate };
}

/** The gold rows by their ids without leading zeros, as a spreadsheet leaves them, where that names one row only. */
function withoutZeros(gold: References): References {
  const alike = groupBy([...gold.rows.values()], ({ id }) => id.replace(/^0+(?=\d)/, ''));
  return { ...gold, rows: new Map([...alike].flatMap(([id, rows]) => (rows.length === 1 ? [[id, rows[0]]] : []))) };
}

export function submissionIdsOf(gold: References): Set<string> {
  return new Set([...gold.rows.keys(), ...withoutZeros(gold).rows.keys()]);
}

export async function readSubmitted(
  file: string,
  name: string,
  options: ReadOptions,
  observer: Observer,
): Promise<Submitted> {
  const builder = new CorpusBuilder();
  const seen = new Set<string>();
  const repeated: Row[] = [];
  await readRows(file, name, options, observer, (row, source, rowNumber) => {
    const place = 'messages' in row ? 'all' : row.turn;
    const isKeyed = row.id !== undefined || (row.dialog !== undefined && place !== undefined);
    const key = JSON.stringify([row.system, row.agent, row.id, row.dialog, place]);
    if (isKeyed && seen.has(key)) repeated.push(row);
    else builder.add(row, source, rowNumber);
    seen.add(key);
  });
  return { corpus: builder.finish(), repeated };
}

/** Of two rows for one reference the first counts, so that trying several answers does not pay. */
export function answersOf(
  turns: readonly Turn[],
  repeated: readonly Row[],
  gold: References,
  mayUseOrder: boolean,
): Answers {
  const [{ source }] = turns;
  const byOrder = gold.parallel || turns.every(({ id, dialog }) => id === undefined && !dialog.named);
  const found = byOrder ? inOrder(turns, repeated, gold, mayUseOrder) : turns.map((turn) => referenceFor(gold, turn));
  const duplicate = repeated.map((row) => row.id ?? `${row.dialog}${'turn' in row ? `, turn ${row.turn}` : ''}`);
  const answers: Answers = { source, rows: new Map(), extra: [], duplicate, padded: [] };
  const [exact, shortened] = [new Set(found), found.includes(undefined) ? withoutZeros(gold) : gold];
  turns.forEach((turn, place) => {
    const padded = found[place] ? undefined : referenceFor(shortened, turn);
    const reference = padded && !exact.has(padded) ? padded : found[place];
    if (reference && reference === padded) answers.padded.push(reference.id);
    const last = turn.dialog.turns.at(-1);
    const isHistory = turn !== last && turn.line === last?.line;
    if (reference && answers.rows.has(reference)) duplicate.push(reference.id);
    else if (reference) answers.rows.set(reference, rowOf(turn));
    else if (!isHistory) answers.extra.push(nameOf(turn));
  });
  if (answers.rows.size > 0) return answers;
  const [theirs, ours] = [answers.extra, [...gold.rows.keys()]].map((ids) => quoted(ids.slice(0, 3)));
  throw new InputError(`none of its ids (${theirs}) is in ${gold.path}, which starts with ${ours}`, {
    file: source.path,
  });
}

function inOrder(
  turns: readonly Turn[],
  repeated: readonly Row[],
  gold: References,
  mayUseOrder: boolean,
): Reference[] {
  const { path: file, skipped } = turns[0].source;
  if (!gold.parallel && !mayUseOrder) {
    throw new InputError(`its rows have no "id": add one, or use --pair-by order if they follow ${gold.path}`, {
      file,
    });
  }
  if (turns.length !== gold.rows.size || skipped + repeated.length > 0) {
    const counts = `has ${turns.length} usable responses of ${turns.length + skipped + repeated.length}`;
    throw new InputError(
      `${counts}, but joining by order needs one for each of the ${gold.rows.size} rows of ${gold.path}`,
      { file },
    );
  }
  const rows = [...gold.rows.values()];
  const check = checkOrder(rows, gold.path);
  turns.forEach((turn, place) => check(turn, rows[place]));
  return rows;
}

function nameOf({ id, dialog, number, line }: Turn): string {
  return id ?? (dialog.named ? `${dialog.name}, turn ${number}` : `(line ${line})`);
}

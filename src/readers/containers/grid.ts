import { InputError } from '../../errors.js';
import { plainName, quoted, ROLES } from '../fields/names.js';
import { countLineBreaks } from '../io/text.js';
import type { Batch, LocatedRecord, ContainerInput } from './container.js';

export interface GridRow {
  readonly line: number;
  readonly cells: readonly string[];
}

/** How far down a header may be. */
export const HEADER_SEARCH_ROWS = 40;

const RESPONSE_NAMES = new Set<string>(['response', 'messages', ...ROLES.response]);
const TOTAL = /^(grand )?(totals?|sum|average|avg|mean):?$/i;
const FIGURE = /^[\s\d.,%+-]*$/;
const NO_TEXT = /^(|-|\(\D+\))$/;
const PROMPTFOO_DETAIL = /^(Status|Score|Named Scores|Grader Reason|Comment|Reasoning|Metric: .*)$/;

const isEmpty = (cell: string): boolean => cell.trim() === '';

/** How much a row looks like a header: the names in it that are expected, a response's counting double. */
export function headerScore(cells: readonly string[], expected: ReadonlySet<string>): number {
  if (cells.some((cell) => cell.startsWith('{"'))) return 0;
  const names = new Set(cells.filter((cell) => cell.length < 100).map(plainName));
  return [...names].reduce((score, name) => score + (expected.has(name) ? 1 + Number(RESPONSE_NAMES.has(name)) : 0), 0);
}

/** The first row with the most expected names; where none has any, the first of the fullest. */
export function findHeader(rows: readonly (readonly string[])[], expected: ReadonlySet<string>): number {
  const top = rows.slice(0, HEADER_SEARCH_ROWS);
  const widths = top.map((cells) => cells.filter((cell) => !isEmpty(cell)).length);
  const scores = top.map((cells) => headerScore(cells, expected));
  const ranks = Math.max(...scores) > 0 ? scores : widths.map((width) => Math.min(width, 2));
  return ranks.indexOf(Math.max(...ranks));
}

/** promptfoo repeats `Status`, `Score` and others after each `[provider] prompt`. Each gets that name before its own. */
function withOwners(names: string[]): string[] {
  if (!names.includes('Grader Reason')) return names;
  let owner: string | undefined;
  return names.map((name) => {
    if (name.startsWith('[')) return (owner = name);
    return owner !== undefined && PROMPTFOO_DETAIL.test(name) ? `${owner}\n${name}` : name;
  });
}

/** Makes records of the rows of a spreadsheet, as people lay one out. */
export class Grid {
  private header: GridRow | undefined;
  private names: string[] = [];
  /** Has every name as its own already, so that assigning to `__proto__` sets a field like any other. */
  private blankRecord: Record<string, string> = {};
  private width = 0;
  /** Rows that wait: all until the header is found, then the latest, which may turn out to be a line of totals. */
  private waiting: GridRow[] = [];
  private records = 0;
  private previousLine = 0;

  /** `spareCells` is how many cells a row may have beyond the header's. */
  constructor(
    private readonly input: ContainerInput,
    private readonly spareCells = 0,
  ) {}

  add(rows: readonly GridRow[], last = false): Batch {
    for (const row of rows) {
      // A lone cell of `""` or spaces may be a blank response, which only the header's width will tell.
      if (row.cells.length === 1 || !row.cells.every(isEmpty)) this.waiting.push(row);
    }
    if (!this.header && (last || this.waiting.length >= HEADER_SEARCH_ROWS)) this.takeHeader();
    if (!this.header) return [];
    if (this.width > 1) this.waiting = this.waiting.filter(({ cells }) => !cells.every(isEmpty));
    const ready = this.waiting.splice(0, this.waiting.length - (last ? 0 : 1));
    return ready.map((row, place) => this.record(row, ready.at(place + 1) ?? this.waiting.at(0)));
  }

  private takeHeader(): void {
    const { expected, notes, file } = this.input;
    const place = findHeader(
      this.waiting.map(({ cells }) => cells),
      expected,
    );
    const header = this.waiting.at(place);
    if (!header) return;
    const above = this.waiting.splice(0, place + 1).find(({ cells }) => !cells.every(isEmpty));
    const isStyEmpSummary = plainName(above?.cells[0] ?? '') === 'emo_acc';
    if (above !== header && !isStyEmpSummary)
      notes.once(`the header is on line ${header.line}; what is above it is not read`);

    this.header = header;
    this.previousLine = header.line;
    this.names = withOwners(header.cells.map((cell) => cell.trim()));
    this.blankRecord = Object.fromEntries(this.names.filter(Boolean).map((name) => [name, '']));
    this.width = this.names.findLastIndex(Boolean) + 1;
    const repeated = this.names.find((name, column) => name && this.names.indexOf(name) < column);
    if (repeated !== undefined) {
      throw new InputError(`two columns are named ${quoted([repeated])}: rename one`, {
        file: file.path,
        line: header.line,
      });
    }
  }

  private record({ line, cells }: GridRow, next: GridRow | undefined): LocatedRecord | InputError {
    const problem = this.problemOf(cells, next);
    this.records++;
    if (this.width === 1 && line > this.previousLine + 1) {
      this.input.notes.once('empty lines are not rows: write a blank response as "" to have it scored');
    }
    this.previousLine = line + countLineBreaks(cells[0] ?? '');
    if (problem) return new InputError(problem, { file: this.input.file.path, line });
    const fields = { ...this.blankRecord };
    this.names.forEach((name, column) => {
      if (name || cells[column]) fields[name || `column ${column + 1}`] = cells[column];
    });
    return { line, fields };
  }

  private problemOf(cells: readonly string[], next: GridRow | undefined): string | undefined {
    const counts = `this row has ${cells.length} cells and the header ${this.width}`;
    if (cells.length < this.width) return `${counts}: it is cut short, or a text with a line break needs double quotes`;
    if (!cells.slice(this.names.length + this.spareCells).every(isEmpty)) {
      return `${counts}: a text that holds the separator needs double quotes`;
    }
    if (this.width < 2) return undefined;
    if (this.names.every((name, column) => name === (cells[column] ?? '').trim())) {
      return 'the header is repeated here: delete this row';
    }
    if (!next && this.records > 0 && this.isTotals(cells)) return 'this looks like a row of totals: delete it';
    if (this.records === 0 && next && this.isUnits(cells, next.cells))
      return 'this looks like a row of units: delete it';
    return undefined;
  }

  /** No figure and no text, but words above the next row's numbers. */
  private isUnits(cells: readonly string[], next: readonly string[]): boolean {
    const isAboveNumber = (cell: string, column: number): boolean =>
      /^\D+$/.test(cell) &&
      /^[\d.,]+$/.test(next[column] ?? '') &&
      !RESPONSE_NAMES.has(plainName(this.names[column] ?? ''));
    return (
      cells.some(isAboveNumber) && cells.every((cell, column) => NO_TEXT.test(cell) || isAboveNumber(cell, column))
    );
  }

  private isTotals(cells: readonly string[]): boolean {
    const words = cells.filter((cell) => !FIGURE.test(cell));
    const isResponse = RESPONSE_NAMES.has(plainName(this.names[cells.indexOf(words[0])] ?? ''));
    return words.length === 1 && TOTAL.test(words[0].trim()) && (!isResponse || cells[0] === words[0]);
  }
}

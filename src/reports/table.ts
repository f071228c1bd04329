/** `null` is an undefined value. Text is the user's own: each format escapes it. */
export type Cell = string | number | boolean | null;

export interface Column {
  /** The name in CSV and Arrow. */
  readonly name: string;
  /** The heading in formats for people, where it differs. */
  readonly label?: string;
  /** A heading above its own, which neighbours share. LaTeX spans it over them, and Markdown puts it before each. */
  readonly group?: string;
  readonly type: 'text' | 'integer' | 'number' | 'boolean';
  /** Names the row: repeated in each part when a table is too wide for the terminal. */
  readonly key?: boolean;
  /** How formats for people show a number; four decimals by default. Machine formats never use it. */
  readonly show?: (value: number) => string;
  /** Holds whole sentences, which LaTeX has to break into lines. */
  readonly wraps?: boolean;
}

/** How Markdown and LaTeX set a cell apart. */
export interface Marks {
  readonly emphasis?: 'bold' | 'underline';
  readonly star?: boolean;
  readonly dagger?: boolean;
}

export interface Table {
  readonly title?: string;
  readonly columns: readonly Column[];
  /** Lets the terminal swap rows and columns where that makes the table fit. */
  readonly turnable?: boolean;
  /** For Markdown and LaTeX, where it makes the table a float that is ready for a paper. */
  readonly caption?: string;
  /** By row and column. */
  readonly marks?: readonly (readonly Marks[])[];
  /** The rows that LaTeX draws a rule above. */
  readonly rules?: readonly number[];
  /** May be called more than once, and may yield a million rows. */
  rows(): Iterable<readonly Cell[]>;
}

/** What a command prints, before a format is chosen. */
export interface Output {
  /** The JSON result. A field that is a generator is written as a list, an item at a time. */
  readonly json: object;
  /** For people: terminal, Markdown and LaTeX. */
  readonly tables: readonly Table[];
  /** The one table that CSV holds; the first of `tables` by default. */
  readonly csv?: Table;
  /** Lines under the tables, in formats for people. */
  readonly footer?: readonly string[];
}

export const headingOf = ({ label, name }: Column): string => label ?? name;

export const isNumeric = ({ type }: Column): boolean => type === 'number' || type === 'integer';

/** A cell as people read it, not yet escaped. */
export function showCell(cell: Cell, column: Column): string {
  if (cell === null) return isNumeric(column) ? 'n/a' : '';
  if (typeof cell === 'boolean') return cell ? 'yes' : 'no';
  if (typeof cell === 'string') return cell;
  return column.show?.(cell) ?? (column.type === 'integer' ? String(cell) : cell.toFixed(4));
}

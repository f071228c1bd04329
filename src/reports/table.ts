/** `null` is an undefined value. Text is the user's own: each format escapes it. */
export type Cell = string | number | boolean | null;

export interface Column {
  /** The name in CSV and Arrow. */
  readonly name: string;
  /** The heading in formats for people, where it differs. */
  readonly label?: string;
  readonly type: 'text' | 'integer' | 'number' | 'boolean';
  /** Names the row: repeated in each part when a table is too wide for the terminal. */
  readonly key?: boolean;
  /** How formats for people show a number; four decimals by default. Machine formats never use it. */
  readonly show?: (value: number) => string;
}

export interface Table {
  readonly title?: string;
  readonly columns: readonly Column[];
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

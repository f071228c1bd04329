import { InputError } from '../../errors.js';
import type { LocatedRecord } from '../containers/container.js';
import type { Json } from '../fields/literals.js';
import type { LinkedRow } from '../joining/link.js';
import type { FileNotes } from '../notes.js';
import type { ReadOptions } from '../options.js';

/** The file that a layout reads. */
export interface InputFile {
  readonly path: string;
  /** The file type, such as `csv`. */
  readonly format: string;
  /** Whether every value is text, as in CSV. */
  readonly cells: boolean;
  readonly options: ReadOptions;
  readonly notes: FileNotes;
}

/** A row that took several records to make. */
export interface GatheredRow {
  readonly row: LinkedRow | InputError;
  /** Where a problem is, if it does not say so itself. */
  readonly line?: number;
  /** The number of its first record, and how many records it stands for. */
  readonly number: number;
  readonly records: number;
}

export interface RowMaker {
  /** The record's rows, unless they are kept for `finish`. An error without a location is about this record. */
  take(record: LocatedRecord, number: number): LinkedRow | LinkedRow[] | undefined;
  finish?(): Iterable<GatheredRow>;
}

/** What the fields of a file's records mean. A layout may come in any file type. */
export interface Layout {
  /** What `--input-format` calls it. */
  readonly name: string;
  /** Judges by the first record, whose fields have plain names in `first`. */
  recognises(first: Json, input: InputFile, record: LocatedRecord): boolean;
  start(input: InputFile): RowMaker;
}

/** The rows that `read` makes of what was gathered, or its problem. */
export function attempted({ line, number }: { line: number; number: number }, read: () => LinkedRow[]): GatheredRow[] {
  try {
    return read().map((row) => ({ row, number, records: 1 }));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [{ row: error, line, number, records: 1 }];
  }
}

export function hasAll(fields: Json, ...names: string[]): boolean {
  return names.every((name) => Object.hasOwn(fields, name));
}

export function hasAny(fields: Json, names: readonly string[]): boolean {
  return names.some((name) => Object.hasOwn(fields, name));
}

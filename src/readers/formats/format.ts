import type { LoggedCall, Place, Span } from '../call.js';
import type { Json } from '../fields/literals.js';
import type { InputFile } from '../input-file.js';

export type Entry = LoggedCall | Span;

/** What an adapter made of several records. An error that `read` throws is about all of them. */
export interface Gathered {
  readonly place: Place;
  readonly records: number;
  read(): readonly Entry[];
}

/** Reads the records of one file. */
export interface Adapter {
  /** A record's calls or spans, unless they are kept for `finish`. `document` is what the record was found in. */
  take(fields: Json, place: Place, document?: Json): readonly Entry[];
  finish?(): Iterable<Gathered>;
}

/** What the fields of a file's records mean. A format may come in any file type. */
export interface Format {
  /** What `--input-format` calls it. */
  readonly name: string;
  /** The list of records inside a document of this format. Any other object gives something that is not a list. */
  recordsIn?(document: Json): unknown;
  /** Judges by the first record, whose `fields` have plain names in `first`. */
  recognises(first: Json, file: InputFile, fields: Json): boolean;
  start(file: InputFile): Adapter;
}

export function hasAll(fields: Json, ...names: string[]): boolean {
  return names.every((name) => Object.hasOwn(fields, name));
}

export function hasAny(fields: Json, names: readonly string[]): boolean {
  return names.some((name) => Object.hasOwn(fields, name));
}

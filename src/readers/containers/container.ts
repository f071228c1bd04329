import type { InputError } from '../../errors.js';
import type { Json } from '../fields/literals.js';
import type { FileNotes } from '../notes.js';
import type { OpenFile } from '../io/open.js';
import type { Text } from '../io/text.js';

/** One row of a file, under the file's own names. */
export interface LocatedRecord {
  /** Where it starts; in formats without lines, its number. */
  readonly line: number;
  readonly fields: Json;
  /** The document in which the row was found, if it did not stand alone. */
  readonly document?: Json;
}

/** Records in the file's order. An error stands for one that cannot be read, where later ones still can. */
export type Batch = readonly (LocatedRecord | InputError)[];

export interface ContainerInput {
  readonly file: OpenFile;
  readonly notes: FileNotes;
  /** Plain names of columns that may be there, by which a header is told from the rows above it. */
  readonly expected: ReadonlySet<string>;
  /** Says that the user names the rows inside each object, so that no table is looked for in it. */
  readonly wholeObjects?: boolean;
}

interface ContainerBase {
  /** What `--input-format` calls it. */
  readonly name: string;
  /** Whether every value is text, so that a list or a number has to be read out of it. */
  readonly cells: boolean;
}

export interface BinaryContainer extends ContainerBase {
  recognises(file: OpenFile): boolean;
  read(input: ContainerInput): AsyncIterable<Batch>;
}

export interface TextContainer extends ContainerBase {
  recognises(head: string, input: ContainerInput): boolean;
  read(text: Text, input: ContainerInput): AsyncIterable<Batch>;
}

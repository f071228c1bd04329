import { InputError } from '../../errors.js';
import { type Observer, UNOBSERVED } from '../../observer.js';
import type { Batch, LocatedRecord, ContainerInput } from './container.js';
import { BINARY_CONTAINERS, TEXT_CONTAINERS } from './index.js';
import { plainText } from './plain-text.js';
import { plainName, quoted, ROLES } from '../fields/names.js';
import { FileNotes } from '../notes.js';
import { openFile } from '../io/open.js';
import type { FileOptions } from '../options.js';
import { decode } from '../io/text.js';

export type { LocatedRecord };

interface RecordOptions extends FileOptions {
  /** Columns that the file may have besides dialeval's own, by which its header is told from title rows. */
  columns?: readonly string[];
  wholeObjects?: ContainerInput['wholeObjects'];
  /** Reads a file that is not JSON as plain text, whatever it looks like. */
  jsonOrText?: boolean;
  isSubmission?: boolean;
}

/** An open file of records. */
export interface RecordStream {
  /** As messages name it. */
  readonly path: string;
  /** The file type, such as `csv` or `jsonl`. A file of the type `text` has one field, `text`. */
  readonly format: string;
  /** Whether every value is text, as in CSV. */
  readonly cells: boolean;
  readonly notes: FileNotes;
  readonly batches: AsyncIterable<Batch>;
  digest(): string;
  close(): void;
}

export interface RecordFile extends Pick<RecordStream, 'path' | 'format' | 'cells'> {
  readonly digest: string;
  /** Never empty. */
  readonly records: readonly LocatedRecord[];
}

export const FILE_TYPES = [...TEXT_CONTAINERS, ...BINARY_CONTAINERS].map(({ name }) => name);

const USUAL_NAMES = [...Object.entries(ROLES).flat(2), 'utterance_idx', 'rating', 'score', 'rater'];

/** All the rows of a table or JSON file, whatever they mean. The first that cannot be read is an error. */
export async function readRecords(
  path: string,
  options: RecordOptions = {},
  observer: Observer = UNOBSERVED,
): Promise<RecordFile> {
  return allRecords(await openRecords(path, options, observer));
}

export async function allRecords(stream: RecordStream): Promise<RecordFile> {
  const records: LocatedRecord[] = [];
  try {
    for await (const batch of stream.batches) {
      for (const record of batch) {
        if (record instanceof InputError) throw record;
        records.push(record);
      }
    }
  } finally {
    stream.close();
  }
  if (records.length === 0) throw noRows(stream.path);
  stream.notes.flush();
  return { path: stream.path, format: stream.format, cells: stream.cells, digest: stream.digest(), records };
}

export function noRows(file: string): InputError {
  return new InputError('there are no rows: the file is empty, or has only a header', { file });
}

export async function openRecords(path: string, options: RecordOptions, observer: Observer): Promise<RecordStream> {
  const file = await openFile(path, options.isSubmission);
  try {
    const notes = new FileNotes(file.path, observer);
    if (file.passedOver?.length) notes.once(`passed over in its zip: ${quoted(file.passedOver)}`);
    const expected = new Set([...USUAL_NAMES, ...(options.columns ?? []).map(plainName)]);
    const content = await unpack({ file, notes, expected, wholeObjects: options.wholeObjects }, options);
    return { ...content, path: file.path, notes, digest: () => file.digest(), close: () => file.close() };
  } catch (error) {
    file.close();
    throw error;
  }
}

async function unpack(
  input: ContainerInput,
  { inputFormat, encoding, jsonOrText }: RecordOptions,
): Promise<Pick<RecordStream, 'format' | 'cells' | 'batches'>> {
  const { file, notes } = input;
  const forced = FILE_TYPES.find((name) => name === inputFormat);
  const binary = BINARY_CONTAINERS.find((type) => (forced ? type.name === forced : type.recognises(file)));
  if (binary && !jsonOrText) return { format: binary.name, cells: binary.cells, batches: binary.read(input) };

  if (file.head.length === 0) throw noRows(file.path);
  if (file.head.toString('hex', 0, 4) === 'd0cf11e0') {
    throw new InputError('this is an old .xls workbook, or has a password: save it as .xlsx or CSV', {
      file: file.path,
    });
  }
  const text = await decode(file, encoding, notes.once);
  if (text.head.startsWith('version https://git-lfs')) {
    throw new InputError('this is a Git LFS pointer, not the data: run "git lfs pull"', { file: file.path });
  }
  const found = TEXT_CONTAINERS.find((each) => (forced ? each.name === forced : each.recognises(text.head, input)));
  const type = jsonOrText && !found?.name.startsWith('json') ? plainText : found;
  if (!type) {
    const problem = `not in a format that dialeval recognises: name one with --input-format (${FILE_TYPES.join(', ')})`;
    throw new InputError(problem, { file: file.path });
  }
  return { format: type.name, cells: type.cells, batches: type.read(text, input) };
}

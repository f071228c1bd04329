import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { InputError, messageOf } from '../../errors.js';
import type { Observer } from '../../observer.js';
import type { LocatedRecord } from './container.js';
import { isObject } from '../fields/literals.js';
import { FileNotes } from '../notes.js';
import type { RecordStream } from './records.js';

const PATH = 'input';

/** Rows that a program hands to the library, as if they were the lines of a file. */
export function recordsInMemory(rows: readonly unknown[], observer: Observer): RecordStream {
  const hash = createHash('sha256');
  const records = Array.from(rows, (fields, place): LocatedRecord | InputError => {
    const location = { file: PATH, line: place + 1 };
    if (!isObject(fields)) return new InputError('a row has to be an object, such as { response: "Hello" }', location);
    try {
      hash.update(`${JSON.stringify(fields)}\n`);
    } catch (error) {
      return new InputError(`a row can hold only what JSON can (${messageOf(error).split('\n')[0]})`, location);
    }
    return { line: location.line, fields };
  });
  return {
    path: PATH,
    format: 'objects',
    cells: false,
    notes: new FileNotes(PATH, observer),
    batches: Readable.from([records]),
    digest: () => hash.digest('hex'),
    close: () => undefined,
  };
}

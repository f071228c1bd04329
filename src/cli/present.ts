import { fstatSync, writeFileSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { codeOf, EnvironmentError, messageOf } from '../errors.js';
import { type Format, FORMATS } from '../reports/formats/index.js';
import type { Output } from '../reports/table.js';
import { limitHeapGrowth } from './heap.js';

const CHUNK = 1 << 16;

export async function present(output: Output, format: Format = 'table'): Promise<void> {
  await print((await FORMATS[format]())(output));
}

/** Writes to stdout no faster than it is read. A reader that has left, as `head` does, is no failure. */
export async function print(pieces: Iterable<string>): Promise<void> {
  limitHeapGrowth();
  try {
    // Node's own stream for a file does not notice when only a part of a chunk fits on the disk.
    if (fstatSync(process.stdout.fd).isFile())
      for (const chunk of chunks(pieces)) writeFileSync(process.stdout.fd, chunk);
    else await pipeline(chunks(pieces), process.stdout);
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    if (codeOf(error) !== 'EPIPE') throw new EnvironmentError(`the output could not be written: ${messageOf(error)}`);
  }
}

function* chunks(pieces: Iterable<string>): Generator<string> {
  let chunk = '';
  for (const piece of pieces) {
    chunk += piece;
    if (chunk.length < CHUNK) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

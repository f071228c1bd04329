import { fstatSync, writeFileSync } from 'node:fs';
import { codeOf, EnvironmentError, messageOf } from '../errors.js';
import { escapeCommands } from '../reports/formats/escape.js';
import { type Format, FORMATS } from '../reports/formats/index.js';
import type { Output } from '../reports/table.js';
import { Masker } from '../text/masking.js';
import { limitHeapGrowthAbove } from './heap.js';

const CHUNK = 1 << 16;
const SMALL_HEAP = 5e7;

export async function present(output: Output, format: Format = 'table'): Promise<void> {
  const isForPeople = format === 'table' || format === 'markdown';
  const write = await FORMATS[format]();
  await print(inert(write(isForPeople ? masked(output) : output), format));
}

export function printJson(pieces: Iterable<string>): Promise<void> {
  return print(inert(pieces, 'json'));
}

/** What people read may be a build's log, so personal data in it is masked. */
function masked({ tables, footer, ...output }: Output): Output {
  const masker = new Masker();
  return {
    ...output,
    footer: masker.maskAll(footer),
    tables: tables.map((table) => ({
      ...masker.maskAll(table),
      *rows() {
        for (const row of table.rows()) yield masker.maskAll(row);
      },
    })),
  };
}

function* inert(pieces: Iterable<string>, format: Format): Generator<string> {
  // JSON has an escape that keeps the text as it is, and none of its lines starts with a colon.
  for (const piece of pieces) yield format === 'json' ? piece.replaceAll('##', '#\\u0023') : escapeCommands(piece);
}

/** Writes to stdout no faster than it is read. A reader that has left, as `head` does, is no failure. */
export async function print(pieces: Iterable<string>): Promise<void> {
  limitHeapGrowthAbove(SMALL_HEAP);
  try {
    // Node's own stream for a file does not notice when only a part of a chunk fits on the disk.
    if (fstatSync(process.stdout.fd).isFile())
      for (const chunk of chunks(pieces)) writeFileSync(process.stdout.fd, chunk);
    else await writeToStream(chunks(pieces));
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    if (codeOf(error) !== 'EPIPE') throw new EnvironmentError(`the output could not be written: ${messageOf(error)}`);
  }
}

/** Leaves stdout open, since stderr may be the same socket and the notes are still to come. */
async function writeToStream(texts: Iterable<string>): Promise<void> {
  // A failure reaches the callback of its write.
  process.stdout.on('error', () => undefined);
  for (const text of texts) {
    await new Promise<void>((resolve, reject) =>
      process.stdout.write(text, (error) => (error ? reject(error) : resolve())),
    );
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

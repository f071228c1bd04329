import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { extname } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { codeOf, InputError, messageOf } from '../../errors.js';
import { SAMPLE_BYTES } from '../../text/decode.js';
import { LIMITS, megabytes } from '../limits.js';
import { openZipped } from './zip.js';

/** A file or standard input, unpacked if it is gzip or a zip. Its bytes can be read once. */
export interface OpenFile {
  /** As messages name it. */
  readonly path: string;
  /** In lower case, without the dot and without `.gz`. */
  readonly extension: string;
  /** What a zip holds beside it that could be taken for data. */
  readonly passedOver?: readonly string[];
  /** At least `SAMPLE_BYTES`, unless the file is shorter. */
  readonly head: Buffer;
  /** Starts again at the first byte. */
  readonly bytes: AsyncIterable<Buffer>;
  /** SHA-256 of the bytes, once all are read. */
  digest(): string;
  close(): void;
}

export async function openFile(given: string, isSubmission = false): Promise<OpenFile> {
  const { path, passedOver, content, close } = await (/\.zip$/i.test(given)
    ? openZip(given, isSubmission)
    : openPlainOrGzip(given));
  const hash = createHash('sha256');
  async function* hashed(): AsyncGenerator<Buffer> {
    for await (const chunk of content.all) {
      hash.update(chunk);
      yield chunk;
    }
  }
  return {
    path,
    passedOver,
    extension: extname(path.replace(/\.gz$/i, '')).slice(1).toLowerCase(),
    head: Buffer.concat(content.first),
    bytes: hashed(),
    digest: () => hash.digest('hex'),
    close,
  };
}

interface Unpacked {
  path: string;
  passedOver?: readonly string[];
  content: { first: Buffer[]; all: AsyncIterable<Buffer> };
  close: () => void;
}

const sampled = (bytes: AsyncIterable<Buffer>): Promise<Unpacked['content']> =>
  peek(bytes, (chunk) => chunk.length, SAMPLE_BYTES);

async function openPlainOrGzip(given: string): Promise<Unpacked> {
  const path = given === '-' ? 'stdin' : given;
  if (given === '-' && (process.stdin.isTTY || process.stdin.readableEnded)) {
    throw new InputError('"-" reads standard input, but nothing is piped in, or it has been read already');
  }
  const stream = given === '-' ? process.stdin : createReadStream(given);
  const stored = await sampled(explained(stream, path));
  const isGzip = stored.first[0]?.[0] === 0x1f && stored.first[0][1] === 0x8b;
  return { path, content: isGzip ? await sampled(gunzip(stored.all, path)) : stored, close: () => stream.destroy() };
}

/** A zip is told by its name, since a workbook is one too. */
async function openZip(given: string, isSubmission: boolean): Promise<Unpacked> {
  const zipped = await openZipped(given, isSubmission).catch((error: unknown) => {
    throw error instanceof InputError ? error : unreadable(error, given);
  });
  try {
    const content = await sampled(bounded(zipped.bytes, () => zipped.packedSize, given));
    return { path: `${given}/${zipped.name}`, passedOver: zipped.passedOver, content, close: () => zipped.close() };
  } catch (error) {
    zipped.close();
    throw error;
  }
}

/** Looks at the first items of a stream, up to a total size, and gives a stream that still has them all. */
export async function peek<Item>(
  items: AsyncIterable<Item>,
  sizeOf: (item: Item) => number,
  size: number,
): Promise<{ first: Item[]; all: AsyncIterable<Item> }> {
  const iterator = items[Symbol.asyncIterator]();
  const first: Item[] = [];
  for (let total = 0; total < size;) {
    const next = await iterator.next();
    if (next.done) break;
    first.push(next.value);
    total += sizeOf(next.value);
  }
  async function* all(): AsyncGenerator<Item> {
    yield* first;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { first, all: all() };
}

/** All the bytes, for the formats that keep their index at the end. */
export async function wholeFile({ bytes, path }: OpenFile): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > LIMITS.wholeFile) {
      const problem = `over the limit of ${megabytes(LIMITS.wholeFile)} for this format: split it, or save it as JSON Lines`;
      throw new InputError(problem, { file: path });
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

const SYSTEM_PROBLEMS: Record<string, string> = {
  ENOENT: 'no such file or folder',
  ENOTDIR: 'no such file or folder',
  EISDIR: 'this is a folder, where a file is needed',
  EACCES: 'no permission to read it',
};

export function unreadable(error: unknown, file: string): InputError {
  return new InputError(SYSTEM_PROBLEMS[codeOf(error) ?? ''] ?? `cannot be read (${messageOf(error)})`, { file });
}

async function* explained(stream: AsyncIterable<Buffer>, file: string): AsyncGenerator<Buffer> {
  try {
    yield* stream;
  } catch (error) {
    throw unreadable(error, file);
  }
}

async function* gunzip(packed: AsyncIterable<Buffer>, file: string): AsyncGenerator<Buffer> {
  const unpacker = createGunzip({ chunkSize: 2 ** 16 });
  // A failure of either stream surfaces where the chunks are read.
  pipeline(Readable.from(packed), unpacker, () => undefined);
  try {
    yield* bounded(unpacker as AsyncIterable<Buffer>, () => unpacker.bytesWritten, file);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`the gzip data is damaged or cut short (${messageOf(error)}): copy it again`, { file });
  }
}

/** Refuses data that unpacks to far more than real text does. */
async function* bounded(chunks: AsyncIterable<Buffer>, packedSize: () => number, file: string): AsyncGenerator<Buffer> {
  let size = 0;
  let lines = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    for (let at = chunk.indexOf(10); at >= 0 && lines <= LIMITS.freeLines; at = chunk.indexOf(10, at + 1)) lines++;
    if ((size > LIMITS.freeExpansion || lines > LIMITS.freeLines) && size > LIMITS.expansion * packedSize()) {
      const problem = `unpacks to over the limit of ${LIMITS.expansion} times its size: if it is sound, unpack it first`;
      throw new InputError(problem, { file });
    }
    yield chunk;
  }
}

import { basename } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Entry, ZipFile } from 'yauzl';
import { codeOf, InputError, messageOf } from '../../errors.js';
import { quoted } from '../fields/names.js';
import { LIMITS, megabytes } from '../limits.js';
import { NOT_DATA, PROJECT_FILE } from './not-data.js';

const DATA_FILE = /\.(jsonl?|ndjson|[ct]sv|txt|xlsx|parquet|arrow)$/i;

/** The one data file of a zip archive. It is unpacked as it is read, and never written to disk. */
export interface ZippedFile {
  /** Its path inside the archive. */
  readonly name: string;
  /** The files of a team's project that could be taken for data, and were passed over. */
  readonly passedOver: readonly string[];
  readonly packedSize: number;
  readonly bytes: AsyncIterable<Buffer>;
  close(): void;
}

export async function openZipped(file: string, isSubmission: boolean): Promise<ZippedFile> {
  const { default: yauzl } = await import('yauzl');
  let archive: ZipFile | undefined;
  try {
    const opened = (archive = await yauzl.openPromise(file, { autoClose: false }));
    const { entry, passedOver } = await dataEntryOf(opened, file, isSubmission);
    if (entry.isEncrypted()) throw new InputError('this zip has a password: pack it again without one', { file });
    // The library stops at the size that an entry states, so this bounds what is unpacked.
    if (entry.uncompressedSize > LIMITS.zipped)
      throw new InputError(
        `unpacks to over the limit of ${megabytes(LIMITS.zipped)}: if it is sound, unpack it first`,
        { file },
      );
    const stream = await opened.openReadStreamPromise(entry);
    return {
      name: entry.fileName,
      passedOver,
      packedSize: entry.compressedSize,
      bytes: checked(stream, entry, file),
      close() {
        stream.destroy();
        opened.close();
      },
    };
  } catch (error) {
    archive?.close();
    throw error instanceof InputError || codeOf(error) !== undefined ? error : damaged(error, file);
  }
}

/** Folders are passed through. What macOS adds, a README, CodaLab's `metadata` and source code are passed over. */
async function dataEntryOf(
  archive: ZipFile,
  file: string,
  isSubmission: boolean,
): Promise<{ entry: Entry; passedOver: string[] }> {
  const entries: Entry[] = [];
  for await (const entry of archive.eachEntry()) {
    const parts = entry.fileName.split('/').filter((part) => part !== '.');
    if (parts.at(-1) !== '' && !parts.some((part) => NOT_DATA.test(part))) entries.push(entry);
  }
  const data = entries.filter(({ fileName }) => DATA_FILE.test(fileName));
  const kept = data.filter(
    ({ fileName }) => !isSubmission || data.length === 1 || !PROJECT_FILE.test(basename(fileName)),
  );
  if (kept.length === 1)
    return { entry: kept[0], passedOver: data.filter((each) => each !== kept[0]).map(({ fileName }) => fileName) };
  const found = quoted((data.length > 0 ? data : entries).map(({ fileName }) => fileName)) || 'nothing';
  const problem =
    data.length > 0
      ? `this zip holds several data files (${found}): pack only the responses, or unpack it and name the folder`
      : `this zip holds no data file (found ${found}): pack one, such as predictions.jsonl, or unpack it and name the folder`;
  throw new InputError(problem, { file });
}

/** The library does not check an entry against its checksum. */
async function* checked(stream: AsyncIterable<Buffer>, entry: Entry, file: string): AsyncGenerator<Buffer> {
  let checksum = 0;
  try {
    for await (const chunk of stream) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
  } catch (error) {
    throw damaged(error, file);
  }
  if (checksum !== entry.crc32) throw damaged(`${entry.fileName} does not match its checksum`, file);
}

function damaged(cause: unknown, file: string): InputError {
  return new InputError(`not a readable zip (${messageOf(cause)}): pack or copy it again`, { file });
}

import { crc32, inflateRawSync } from 'node:zlib';
import type { Entry, ZipFile } from 'yauzl';
import { InputError, messageOf } from '../../errors.js';
import { type Json, parseJson } from '../fields/literals.js';
import { wholeFile } from '../io/open.js';
import { LIMITS, recordTooLong } from '../limits.js';
import type { BinaryContainer } from './container.js';

const [DEFLATE, ZSTANDARD] = [8, 93];

/** Inspect's `.eval` log: a zip archive with a header, and a JSON file for each sample. */
export const inspectArchive: BinaryContainer = {
  name: 'eval',
  cells: false,
  recognises: ({ head }) =>
    /^PK\x03\x04[^]{26}(_journal\/|header\.json|samples\/)/.test(head.toString('latin1', 0, 64)), // eslint-disable-line no-control-regex
  async *read({ file }) {
    const bytes = await wholeFile(file);
    try {
      const archive = await (await import('yauzl')).default.fromBufferPromise(bytes);
      // A sample that was run again is in the archive twice, and the later one counts.
      const entries = new Map<string, Entry>();
      for await (const entry of archive.eachEntry()) entries.set(entry.fileName, entry);
      const header = entries.get('header.json') ?? entries.get('_journal/start.json');
      if (!header) throw new Error('it has no header');
      const document = await contentOf(archive, header, file.path);
      const samples = [...entries.values()].filter(({ fileName }) => /^samples\/.*\.json$/.test(fileName));
      const order = ({ fileName }: Entry): string => fileName.replace(/(.*)_epoch_(\d+)/, '$2 $1');
      samples.sort((a, b) => order(a).localeCompare(order(b), 'en', { numeric: true }));
      for (const [place, entry] of samples.entries()) {
        yield [{ line: place + 1, fields: await contentOf(archive, entry, file.path), document }];
      }
    } catch (error) {
      if (error instanceof InputError && error.location) throw error;
      const problem = `not a readable Inspect log (${messageOf(error)}): copy it again, or run "inspect log convert --to json"`;
      throw new InputError(problem, { file: file.path });
    }
  },
};

async function contentOf(archive: ZipFile, entry: Entry, file: string): Promise<Json> {
  const { compressionMethod, uncompressedSize: size } = entry;
  if (size > LIMITS.record) throw recordTooLong({ file });
  const stream = await archive.openReadStreamPromise(entry, { decodeFileData: false });
  let bytes: Uint8Array = Buffer.concat((await stream.toArray()) as Buffer[]);
  if (compressionMethod === DEFLATE) bytes = inflateRawSync(bytes, { maxOutputLength: size });
  if (compressionMethod === ZSTANDARD) bytes = (await import('fzstd')).decompress(bytes, new Uint8Array(size));
  if (crc32(bytes) !== entry.crc32) throw new Error(`${entry.fileName} does not match its checksum`);
  return parseJson(new TextDecoder().decode(bytes)) as Json;
}

import { InputError, messageOf } from '../../errors.js';
import type { Json } from '../literals.js';
import { wholeFile } from '../open.js';
import type { BinaryContainer } from './container.js';
import { plainRow } from './typed-values.js';

const BATCH_ROWS = 4096;
const FILE_MARK = 'ARROW1';
const STREAM_MARK = '\xff\xff\xff\xff';

/** Arrow IPC, as a file (Feather) or as a stream (Hugging Face datasets). */
export const arrow: BinaryContainer = {
  name: 'arrow',
  cells: false,
  recognises: ({ head }) =>
    [`${FILE_MARK}\0`, STREAM_MARK].some((mark) => head.toString('latin1', 0, mark.length) === mark),
  async *read({ file }) {
    const { tableFromIPC, compressionRegistry, CompressionType } = await import('apache-arrow');
    const [lz4, zstd] = await Promise.all([import('lz4js'), import('fzstd')]);
    // pandas compresses with LZ4 unless told not to. Arrow needs its buffers aligned, which a copy is.
    compressionRegistry.set(CompressionType.LZ4_FRAME, { decode: (data) => lz4.default.decompress(data).slice() });
    compressionRegistry.set(CompressionType.ZSTD, { decode: (data) => zstd.decompress(data).slice() });
    const bytes = await wholeFile(file);
    try {
      if (bytes.toString('latin1', 0, 6) === FILE_MARK && bytes.toString('latin1', bytes.length - 6) !== FILE_MARK) {
        throw new Error('it is cut short');
      }
      const table = tableFromIPC(bytes);
      for (let start = 0; start < table.numRows; start += BATCH_ROWS) {
        const rows = table.slice(start, start + BATCH_ROWS).toArray() as { toJSON(): Json }[];
        yield rows.map((row, place) => ({ line: start + place + 1, fields: plainRow(row.toJSON()) }));
      }
    } catch (error) {
      throw new InputError(`not a readable Arrow file (${messageOf(error)}): write it again`, { file: file.path });
    }
  },
};

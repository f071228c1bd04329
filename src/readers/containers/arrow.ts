import { InputError, messageOf } from '../../errors.js';
import type { Json } from '../fields/literals.js';
import { wholeFile } from '../io/open.js';
import type { BinaryContainer } from './container.js';
import { plainRow } from './typed-values.js';

const BATCH_ROWS = 4096;
const FILE_MARK = 'ARROW1';
const STREAM_MARK = '\xff\xff\xff\xff';

/** In hexadecimal: the file's mark again, or a message of no length. */
const END_MARK = /4152524f5731$|^ffffffff00000000$/;

/** Arrow IPC, as a file (Feather) or as a stream (Hugging Face datasets). */
export const arrow: BinaryContainer = {
  name: 'arrow',
  cells: false,
  recognises: ({ head }) =>
    [`${FILE_MARK}\0`, STREAM_MARK].some((mark) => head.toString('latin1', 0, mark.length) === mark),
  async *read({ file }) {
    const { tableFromIPC, compressionRegistry, CompressionType } = await import('apache-arrow');
    const lz4 = await import('lz4js');
    const zstd = await import('fzstd');
    // pandas compresses with LZ4 unless told not to. Arrow needs its buffers aligned, which a copy is.
    compressionRegistry.set(CompressionType.LZ4_FRAME, { decode: (data) => lz4.default.decompress(data).slice() });
    compressionRegistry.set(CompressionType.ZSTD, { decode: (data) => zstd.decompress(data).slice() });
    const bytes = await wholeFile(file);
    try {
      // The library would read the batches before the cut, and say nothing of the rest.
      if (!END_MARK.test(bytes.subarray(-8).toString('hex'))) throw new Error('it is cut short');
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

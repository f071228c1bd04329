import { InputError, messageOf } from '../../errors.js';
import { wholeFile } from '../io/open.js';
import type { BinaryContainer } from './container.js';
import { plainRow } from './typed-values.js';

const BATCH_ROWS = 4096;

export const parquet: BinaryContainer = {
  name: 'parquet',
  cells: false,
  recognises: ({ head }) => head.toString('latin1', 0, 5) === 'PAR1\x15',
  async *read({ file }) {
    const [{ parquetMetadata, parquetReadObjects }, { compressors }] = await Promise.all([
      import('hyparquet'),
      import('hyparquet-compressors'),
    ]);
    const { buffer } = new Uint8Array(await wholeFile(file));
    try {
      const metadata = parquetMetadata(buffer);
      let rowStart = 0;
      for (const group of metadata.row_groups) {
        const rowEnd = rowStart + Number(group.num_rows);
        const rows = await parquetReadObjects({ file: buffer, metadata, compressors, rowStart, rowEnd });
        for (let start = 0; start < rows.length; start += BATCH_ROWS) {
          const first = rowStart + start + 1;
          yield rows
            .slice(start, start + BATCH_ROWS)
            .map((row, place) => ({ line: first + place, fields: plainRow(row) }));
        }
        rowStart = rowEnd;
      }
    } catch (error) {
      throw new InputError(`not a readable Parquet file (${messageOf(error)}): write it again`, { file: file.path });
    }
  },
};

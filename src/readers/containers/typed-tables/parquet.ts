import { type ColumnChunk, parquetMetadata, parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { crc32 } from 'node:zlib';
import type { Json } from '../../fields/literals.js';

export async function* rowsOf(bytes: Buffer): AsyncGenerator<Iterable<Json>> {
  const { buffer: file } = new Uint8Array(bytes);
  const metadata = parquetMetadata(file);
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    for (const column of group.columns) checkPages(column, file);
    const rowEnd = rowStart + Number(group.num_rows);
    yield await parquetReadObjects({ file, metadata, compressors, rowStart, rowEnd });
    rowStart = rowEnd;
  }
  if (rowStart !== Number(metadata.num_rows)) throw new Error('its counts of rows disagree');
}

/** A writer may give each page a checksum, which the library does not look at. */
function checkPages({ meta_data: column }: ColumnChunk, file: ArrayBuffer): void {
  if (!column) return;
  const start = Number(column.dictionary_page_offset || column.data_page_offset);
  const reader = { view: new DataView(file), offset: start };
  while (reader.offset < start + Number(column.total_compressed_size)) {
    const { field_3: size, field_4: checksum } = deserializeTCompactProtocol(reader) as {
      field_3: number;
      field_4?: number;
    };
    const page = new Uint8Array(file, reader.offset, size);
    if (checksum !== undefined && crc32(page) !== checksum >>> 0) throw new Error('a page does not match its checksum');
    reader.offset += size;
  }
}

import {
  compressionRegistry,
  CompressionType,
  type Data,
  DataType,
  type RecordBatch,
  tableFromIPC,
} from 'apache-arrow';
import { decompress } from 'fzstd';
import lz4 from 'lz4js';
import { isUtf8 } from 'node:buffer';
import type { Json } from '../../fields/literals.js';

/** In hexadecimal: the file's mark again, or a message of no length. */
const END_MARK = /4152524f5731$|^ffffffff00000000$/;

// pandas compresses with LZ4 unless told not to. Arrow needs its buffers aligned, which a copy is.
compressionRegistry.set(CompressionType.LZ4_FRAME, { decode: (data) => lz4.decompress(data).slice() });
compressionRegistry.set(CompressionType.ZSTD, { decode: (data) => decompress(data).slice() });

export function* rowsOf(bytes: Buffer): Generator<Iterable<Json>> {
  // The library would read the batches before the cut, and say nothing of the rest.
  if (!END_MARK.test(bytes.subarray(-8).toString('hex'))) throw new Error('it is cut short');
  for (const batch of tableFromIPC(bytes).batches) {
    checkColumn(batch.data);
    yield objectsOf(batch);
  }
}

function* objectsOf(batch: RecordBatch): Generator<Json> {
  for (const row of batch) yield row.toJSON();
}

/** Arrow has no checksums, and the library checks nothing. This finds the damage that the format lets be seen. */
function checkColumn(column: Data<DataType>): void {
  const { length, children, dictionary } = column;
  const type = column.type;
  const values = column.values as Uint8Array | undefined;
  const isText = DataType.isUtf8(type) || DataType.isLargeUtf8(type);
  const hasOffsets = isText || DataType.isList(type) || DataType.isLargeList(type) || DataType.isMap(type);
  if (hasOffsets && length > 0) {
    const offsets = column.valueOffsets as Int32Array | BigInt64Array;
    const size = isText ? (values?.length ?? 0) : children[0].length;
    for (let row = 0; row < length; row++) {
      const [start, end] = [Number(offsets[row]), Number(offsets[row + 1])];
      if (!(start >= 0 && start <= end && end <= size)) throw new Error('a value lies outside its column');
      if (isText && values && !isUtf8(values.subarray(start, end))) throw new Error('a text is not UTF-8');
    }
  }
  const isNumbers = DataType.isInt(type) || DataType.isFloat(type) || DataType.isDictionary(type);
  const isShort = DataType.isStruct(type)
    ? children.some((child) => child.length < length)
    : isNumbers && (values?.length ?? 0) < length;
  if (isShort) throw new Error('a column is shorter than its table');
  for (const part of [...children, ...(dictionary?.data ?? [])]) checkColumn(part as Data<DataType>);
}

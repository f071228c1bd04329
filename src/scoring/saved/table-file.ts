import * as arrow from 'apache-arrow';
import { closeSync, fsyncSync, openSync, writeFileSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';

/** Tables on disk, written and read a batch at a time. */

const listOf = (type: arrow.DataType): arrow.List => new arrow.List(new arrow.Field('item', type, true));
const textField = (name: string): arrow.Field => new arrow.Field(name, new arrow.Utf8(), true);

const TYPES = {
  text: new arrow.Utf8(),
  integer: new arrow.Int64(),
  number: new arrow.Float64(),
  boolean: new arrow.Bool(),
  texts: listOf(new arrow.Utf8()),
  messages: listOf(new arrow.Struct([textField('role'), textField('content')])),
  numbers: listOf(new arrow.Float64()),
  indices: listOf(new arrow.Uint32()),
};

export type ColumnType = keyof typeof TYPES;

export interface FileColumn<Row> {
  readonly name: string;
  readonly type: ColumnType;
  /** `undefined` and `null` are both saved as null. */
  get(row: Row): unknown;
  readonly metadata?: Record<string, string>;
  /** For `text` and `texts`: Arrow keeps each distinct text once, in a dictionary. */
  readonly repeats?: boolean;
}

export interface FileTable<Row> {
  readonly columns: readonly FileColumn<Row>[];
  readonly metadata: Record<string, string>;
  rows(): Iterable<Row>;
}

const BATCH_ROWS = 16_384;

export function* batchesOf<Row>(table: FileTable<Row>): Generator<unknown[][]> {
  let batch: Row[] = [];
  const values = (): unknown[][] => table.columns.map((column) => batch.map((row) => column.get(row) ?? null));
  for (const row of table.rows()) {
    if (batch.push(row) < BATCH_ROWS) continue;
    yield values();
    batch = [];
  }
  if (batch.length > 0) yield values();
}

/** Arrow's own sinks queue without bound, so this one writes each piece at once. */
class FileSink extends arrow.AsyncByteQueue {
  constructor(private readonly file: number) {
    super();
  }

  override write(bytes: Uint8Array): void {
    writeFileSync(this.file, bytes);
  }
}

/** Writes the Arrow IPC file format. */
export function writeArrow<Row>(path: string, table: FileTable<Row>): void {
  const mapOf = (metadata: Record<string, string> = {}): Map<string, string> => new Map(Object.entries(metadata));
  const encoders = table.columns.map((column): Encoder =>
    column.repeats
      ? dictionaryEncoder(table, column)
      : { type: TYPES[column.type], encode: (values) => encode(column.type, values) },
  );
  const fields = table.columns.map(
    ({ name, metadata }, at) => new arrow.Field(name, encoders[at].type, true, mapOf(metadata)),
  );
  const schema = new arrow.Schema(fields, mapOf(table.metadata));
  const file = openSync(path, 'w');
  try {
    const writer = new arrow.RecordBatchFileWriter().reset(new FileSink(file), schema);
    for (const batch of batchesOf(table)) {
      const children = batch.map((values, at) => encoders[at].encode(values));
      const data = arrow.makeData({ type: new arrow.Struct(fields), length: batch[0].length, children });
      writer.write(new arrow.RecordBatch(schema, data));
    }
    writer.finish();
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

interface Encoder {
  readonly type: arrow.DataType;
  encode(values: readonly unknown[]): arrow.Data;
}

/** The dictionary is whole before the first batch, since not every reader of Arrow files takes one that grows. */
function dictionaryEncoder<Row>(table: FileTable<Row>, column: FileColumn<Row>): Encoder {
  const places = new Map<unknown, number>();
  for (const row of table.rows()) {
    for (const text of [column.get(row) ?? []].flat()) if (!places.has(text)) places.set(text, places.size);
  }
  const dictionary = arrow.makeVector(encode('text', [...places.keys()]) as arrow.Data<arrow.Utf8>);
  const type = new arrow.Dictionary(TYPES.text, new arrow.Int32());
  function indicesOf(texts: readonly unknown[]): arrow.Data {
    const builder = arrow.makeBuilder({ type: new arrow.Int32(), nullValues: [null] });
    for (const text of texts) builder.append(places.get(text) ?? null);
    const { values: data, nullBitmap, nullCount } = builder.finish().flush();
    return arrow.makeData({ type, length: texts.length, data, nullBitmap, nullCount, dictionary });
  }
  if (column.type === 'text') return { type, encode: indicesOf };
  const listType = listOf(type);
  return {
    type: listType,
    encode: (lists) => listData(listType, offsetsOf(lists as string[][]), indicesOf(lists.flat())),
  };
}

function offsetsOf(lists: readonly ArrayLike<unknown>[]): Int32Array {
  const offsets = new Int32Array(lists.length + 1);
  lists.forEach(({ length }, row) => (offsets[row + 1] = offsets[row] + length));
  return offsets;
}

function listData(type: arrow.List, valueOffsets: Int32Array, child: arrow.Data): arrow.Data {
  return arrow.makeData({ type, length: valueOffsets.length - 1, valueOffsets, child });
}

function encode(type: ColumnType, values: readonly unknown[]): arrow.Data {
  if (type === 'numbers' || type === 'indices') return encodeRagged(type, values as ArrayLike<number>[]);
  const builder = arrow.makeBuilder<arrow.DataType>({ type: TYPES[type], nullValues: [null] });
  for (const value of values) builder.append(type === 'integer' && value !== null ? BigInt(value as number) : value);
  return builder.finish().flush() as arrow.Data;
}

/** Lists of numbers are most of a run, and a builder would take them one number at a time. */
function encodeRagged(type: 'numbers' | 'indices', lists: readonly ArrayLike<number>[]): arrow.Data {
  const valueOffsets = offsetsOf(lists);
  const data = new (type === 'numbers' ? Float64Array : Uint32Array)(valueOffsets[lists.length]);
  lists.forEach((list, row) => data.set(list, valueOffsets[row]));
  const child = arrow.makeData({ type: TYPES[type].valueType as arrow.Float64, data });
  return listData(TYPES[type], valueOffsets, child);
}

export function readBatches(file: FileHandle): Promise<AsyncIterable<arrow.RecordBatch>> {
  return arrow.RecordBatchReader.from(file);
}

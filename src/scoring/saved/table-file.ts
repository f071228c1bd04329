import { closeSync, fsyncSync, openSync, writeFileSync } from 'node:fs';
import * as arrow from 'apache-arrow';

/** Tables on disk, written a batch at a time. */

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
  const fields = table.columns.map(
    ({ name, type, metadata }) => new arrow.Field<arrow.DataType>(name, TYPES[type], true, mapOf(metadata)),
  );
  const schema = new arrow.Schema(fields, mapOf(table.metadata));
  const file = openSync(path, 'w');
  try {
    const writer = new arrow.RecordBatchFileWriter().reset(new FileSink(file), schema);
    for (const batch of batchesOf(table)) {
      const children = batch.map((values, at) => encode(table.columns[at].type, values));
      const data = arrow.makeData({ type: new arrow.Struct(fields), length: batch[0].length, children });
      writer.write(new arrow.RecordBatch(schema, data));
    }
    writer.finish();
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

function encode(type: ColumnType, values: readonly unknown[]): arrow.Data {
  if (type === 'numbers' || type === 'indices') return encodeRagged(type, values as ArrayLike<number>[]);
  const builder = arrow.makeBuilder<arrow.DataType>({ type: TYPES[type], nullValues: [null] });
  for (const value of values) builder.append(type === 'integer' && value !== null ? BigInt(value as number) : value);
  return builder.finish().flush() as arrow.Data;
}

/** Lists of numbers are most of a run, and a builder would take them one number at a time. */
function encodeRagged(type: 'numbers' | 'indices', lists: readonly ArrayLike<number>[]): arrow.Data {
  const valueOffsets = new Int32Array(lists.length + 1);
  lists.forEach(({ length }, row) => (valueOffsets[row + 1] = valueOffsets[row] + length));
  const data = new (type === 'numbers' ? Float64Array : Uint32Array)(valueOffsets[lists.length]);
  lists.forEach((list, row) => data.set(list, valueOffsets[row]));
  const child = arrow.makeData({ type: TYPES[type].valueType as arrow.Float64, data });
  return arrow.makeData({ type: TYPES[type], length: lists.length, valueOffsets, child });
}

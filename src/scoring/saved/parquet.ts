import type { ParquetWriter } from 'hyparquet-writer';
import { batchesOf, type ColumnType, type FileTable } from './table-file.js';

type Element = ConstructorParameters<typeof ParquetWriter>[0]['schema'][number];

const scalar = (name: string, type: Element['type']): Element => ({ name, type, repetition_type: 'OPTIONAL' });
const text = (name: string): Element => ({ ...scalar(name, 'BYTE_ARRAY'), converted_type: 'UTF8' });
const list = (name: string, ...element: Element[]): Element[] => [
  { name, repetition_type: 'OPTIONAL', converted_type: 'LIST', num_children: 1 },
  { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
  ...element,
];

const ELEMENTS: Record<ColumnType, (name: string) => Element[]> = {
  text: (name) => [text(name)],
  integer: (name) => [scalar(name, 'INT64')],
  number: (name) => [scalar(name, 'DOUBLE')],
  boolean: (name) => [scalar(name, 'BOOLEAN')],
  texts: (name) => list(name, text('element')),
  messages: (name) =>
    list(name, { name: 'element', repetition_type: 'OPTIONAL', num_children: 2 }, text('role'), text('content')),
  numbers: (name) => list(name, scalar('element', 'DOUBLE')),
  indices: (name) => list(name, scalar('element', 'INT32')),
};

export async function writeParquet<Row>(path: string, table: FileTable<Row>): Promise<void> {
  const { columns, metadata } = table;
  const parquet = await import('hyparquet-writer');
  const writer = new parquet.ParquetWriter({
    writer: parquet.fileWriter(path),
    schema: [
      { name: 'root', num_children: columns.length },
      ...columns.flatMap(({ name, type }) => ELEMENTS[type](name)),
    ],
    kvMetadata: Object.entries(metadata).map(([key, value]) => ({ key, value })),
  });
  for (const batch of batchesOf(table)) {
    const columnData = columns.map(({ name, type }, at) => ({
      name,
      data:
        type === 'integer' ? batch[at].map((value) => (value === null ? null : BigInt(value as number))) : batch[at],
    }));
    await writer.write({ columnData, rowGroupSize: batch[0].length });
  }
  await writer.finish();
}

import type { Cell, Column, Table } from './table.js';

export interface RecordColumn<Item> extends Column {
  /** `undefined` where the field does not apply. A column that applies to no record is left out. */
  readonly of: (item: Item) => Cell | undefined;
}

/** A table with a row for each record. */
export function tableOf<Item>(
  title: string,
  items: readonly Item[],
  all: readonly RecordColumn<NoInfer<Item>>[],
): Table {
  const columns = all.filter((column) => items.length === 0 || items.some((item) => column.of(item) !== undefined));
  return { title, columns, rows: () => items.map((item) => columns.map((column) => column.of(item) ?? null)) };
}

export function pColumn(name: string): Column {
  return { name, type: 'number', show: (p) => (p < 0.0001 ? '<0.0001' : p.toFixed(4)) };
}

import type { RecordColumn } from './records.js';
import type { Cell, Column } from './table.js';

type Bounds = readonly [number, number];

/** The names of the fields that fit in a cell. */
type CellField<Item> = { [Name in keyof Item]-?: Item[Name] extends Cell | undefined ? Name : never }[keyof Item] &
  string;

/** A column for each of some fields, under the field's own name. */
export function fieldColumns<Item>(
  type: Column['type'],
  names: readonly CellField<Item>[],
  looks: Pick<Column, 'key' | 'label' | 'show'> = {},
): RecordColumn<Item>[] {
  return names.map((name) => ({ name, type, ...looks, of: (item) => item[name] as Cell | undefined }));
}

/** An interval as the two columns `NAME_low` and `NAME_high`. */
export function boundColumns<Item>(name: string, of: (item: Item) => Bounds | null | undefined): RecordColumn<Item>[] {
  return ['low', 'high'].map((end, place) => ({
    name: `${name}_${end}`,
    type: 'number',
    of(item) {
      const bounds = of(item);
      return bounds && bounds[place];
    },
  }));
}

export const threeDecimals = (value: number): string => value.toFixed(3);

export const showP = (p: number): string => (p < 0.001 ? '<.001' : p.toFixed(3));

export const showInterval = (bounds: Bounds | null): string | null =>
  bounds && bounds.map((bound) => bound.toFixed(2)).join(' to ');

import { isObject, type Json } from '../fields/literals.js';

/** A row of Parquet or Arrow with the values that JSON would have given. */
export function plainRow(row: Json): Json {
  return Object.fromEntries(Object.entries(row).map(([name, value]) => [name, plainValue(value)]));
}

function plainValue(value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value === undefined || Number.isNaN(value)) return null;
  if (!isObject(value)) return Array.isArray(value) ? value.map(plainValue) : value;
  if (ArrayBuffer.isView(value)) return Array.from(value as unknown as ArrayLike<unknown>, plainValue);
  // Dates, and Arrow's lists, structs and maps.
  return typeof value.toJSON === 'function' ? plainValue((value.toJSON as () => unknown)()) : plainRow(value);
}

import { escapeCsv } from './escape.js';
import { partsLeftOut } from './left-out.js';
import type { Cell, Output } from '../table.js';

const line = (cells: readonly Cell[]): string =>
  `${cells.map((cell) => (typeof cell === 'string' ? escapeCsv(cell) : String(cell ?? ''))).join(',')}\n`;

/** Unscaled values, with an empty field for an undefined one. */
export function* csv(output: Output): Generator<string> {
  const table = output.csv ?? output.tables[0];
  const extra = partsLeftOut(output).flatMap(({ columns }) => Object.entries(columns));
  const constants = extra.map(([, value]) => value);
  yield line([...table.columns.map(({ name }) => name), ...extra.map(([name]) => name)]);
  for (const row of table.rows()) yield line([...row, ...constants]);
}

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { rate } from '../../src/commands/rate.js';
import { FORMATS } from '../../src/reports/formats/index.js';
import { scratch, write } from '../support/files.js';

export const times = (count, make) => Array.from({ length: count }, (_, place) => make(place));
export const printed = async (output, format) => [...(await FORMATS[format]())(output)].join('');
export const bodyOf = (markdown) => markdown.split('\n').filter((line) => /^\| [^-]/.test(line));

const SYSTEMS = { zebra_base: 'Plain', yak_ours: 'Warm', xerus_rival: 'Polite' };
export const NAMES = Object.keys(SYSTEMS);

/** A reply starts with a word that tells its system, and ends with the number of its item. */
export const outputs = (count, systems = NAMES) =>
  systems.flatMap((system) =>
    times(count, (id) => ({
      system,
      id,
      context: [`Question ${id}`],
      response: `${SYSTEMS[system]} reply ${id}`,
      past_responses: ['Wow, how fun!', `Earlier words ${id}`],
    })),
  );

export async function study(input, options = {}) {
  const out = scratch();
  const result = await rate(input, { out, ...options });
  return { ...result, out, sheet: parse(readFileSync(join(out, 'sheet.csv')), { columns: true }) };
}

export function writeCsv(name, rows, folder?) {
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)];
  const text = lines.map((cells) => `${cells.map((cell) => `"${String(cell).replaceAll('"', '""')}"`)}\n`).join('');
  return write(name, text, folder);
}

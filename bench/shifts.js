// How often `compare` finds that a submission's ids are shifted by one, and how often it suspects an honest one.
// Each StyEmp result file is cut into test sets, which have references and no contexts.
// Usage: node bench/shifts.js
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readCorpus } from '../dist/readers/read.js';
import { suspicionsOf } from '../dist/scoring/submissions/suspicious.js';
import { DATA } from './support/measure.js';

const folder = join(DATA, 'styemp-results');
const files = await Promise.all(readdirSync(folder).map((name) => readCorpus(join(folder, name))));

function isSuspected(turns, step) {
  const items = turns.map(({ references }, id) => ({ id: String(id), references }));
  const rows = new Map(items.map((item, place) => [item, turns.at((place + step) % turns.length)]));
  const gold = { rows: new Map(items.map((item) => [item.id, item])) };
  return suspicionsOf([{ system: 'entry', team: 'entry', rows }], gold)[0].length > 0;
}

for (const size of [undefined, 1000, 200]) {
  const sets = files.flatMap(({ turns }) => {
    const rows = size ?? turns.length;
    return Array.from({ length: turns.length / rows }, (_, place) => turns.slice(place * rows, (place + 1) * rows));
  });
  const [next, previous, honest] = [1, -1, 0].map((step) => sets.filter((turns) => isSuspected(turns, step)).length);
  console.log(
    `${size ?? 'All'} rows: ${next + previous} of ${2 * sets.length} shifts are found, and ${honest} of ${sets.length} honest entries are suspected.`,
  );
}

// The default preset on StyEmp.csv, first into an empty score cache and then again from it.
//
//   node bench/cache.js [--rows N] [--rounds N]
import { deepStrictEqual } from 'node:assert';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { alternate, DATA, dialeval, measure, report, SCRATCH } from './support/measure.js';

const { values: flags } = parseArgs({
  options: { rows: { type: 'string' }, rounds: { type: 'string', default: '3' } },
});
const sample = flags.rows ? ['--sample', flags.rows] : [];
const command = dialeval('score', join(DATA, 'styemp-results/StyEmp.csv'), ...sample, '--format', 'json');

measure(dialeval('models', 'fetch'));
const first = measure(command);
// With no checkpoint within reach, a run that loaded a model would fail.
const env = { HF_HUB_CACHE: join(SCRATCH, 'no-models'), HF_HUB_OFFLINE: '1' };
const { again } = alternate({ again: command }, Number(flags.rounds), { env });
for (const { stdout } of again.runs) deepStrictEqual(JSON.parse(stdout).rows, JSON.parse(first.stdout).rows);

report('The default preset on StyEmp.csv', { 'first run': first, 'from the cache': again });
console.log(`  The re-run is ${(first.seconds / again.seconds).toFixed(1)} times as fast, and loads no model.`);

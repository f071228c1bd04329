// A shared task at scale: every pair of many submissions, tested and ranked by a mean that the rows bring along, so
// that no time goes into scoring. Neighbouring teams are too close to tell apart, which is what takes most resamples.
// Usage: node bench/leaderboard.js [--systems 100] [--rows 10000] [--rounds 1]
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { seededRandom } from '../dist/stats/random.js';
import { alternate, dialeval, report, SCRATCH } from './support/measure.js';

const defaults = { systems: '100', rows: '10000', rounds: '1' };
const { values } = parseArgs({
  options: Object.fromEntries(
    Object.entries(defaults).map(([name, value]) => [name, { type: 'string', default: value }]),
  ),
});
const [systems, rows, rounds] = Object.keys(defaults).map((name) => Number(values[name]));

const random = seededRandom(1);
const sentence = () => Array.from({ length: 14 }, () => `w${Math.floor(5000 ** random())}`).join(' ');
const writeRows = (file, rowOf) =>
  writeFileSync(file, Array.from({ length: rows }, (_, id) => `${JSON.stringify({ id, ...rowOf(id) })}\n`).join(''));

const [folder, gold] = [join(SCRATCH, 'submissions'), join(SCRATCH, 'gold.jsonl')];
mkdirSync(folder);
writeRows(gold, () => ({ context: sentence(), reference: sentence() }));
const difficulty = Array.from({ length: rows }, random);
for (let team = 0; team < systems; team++) {
  const judge = (id) => difficulty[id] + random() + team / 1000;
  writeRows(join(folder, `team${team}.jsonl`), (id) => ({ response: sentence(), judge: judge(id) }));
}

const metric = ['--metrics', 'meta.judge', '--set', 'meta.judge.direction=higher'];
const results = alternate(
  { compare: dialeval('compare', folder, '--references', gold, ...metric, '--format', 'json') },
  rounds,
);
report(`Ranking ${systems} submissions of ${rows} turns`, results);
const { pairs } = JSON.parse(results.compare.runs[0].stdout);
console.log(`  ${pairs.filter(({ p_adjusted: p }) => p < 0.05).length} of ${pairs.length} pairs differ significantly`);

// How the time and memory of `--preset lexical` grow, also with every turn printed into a slow pipe.
import { parseArgs } from 'node:util';
import { mean, median } from 'simple-statistics';
import { writeTurns } from './support/corpus.js';
import { dialeval, measure, report } from './support/measure.js';

const { values } = parseArgs({
  options: { rows: { type: 'string', default: '1000000' }, rounds: { type: 'string', default: '1' } },
});
const large = Number(values.rows);
/** Reads 16 MB, rests a quarter of a second, and so on. */
const SLOW_PIPE = '"$@" | while [ "$(head -c 16000000 | wc -c)" -gt 0 ]; do sleep 0.25; done';

const files = [large / 10, large].map(writeTurns);
const plain = (file) => dialeval('score', file, '--preset', 'lexical');
const BY_TURN = ['--level', 'turn', '--format', 'json'];
const piped = (file) => ['bash', '-o', 'pipefail', '-c', SLOW_PIPE, 'bash', ...plain(file), ...BY_TURN];
const summary = (runs, average) => ({
  seconds: average(runs.map(({ seconds }) => seconds)),
  megabytes: Math.max(...runs.map(({ megabytes }) => megabytes)),
});

for (const [title, commandOn] of Object.entries({ '--preset lexical': plain, 'Each turn into a slow pipe': piped })) {
  const [few, many] = files.map(commandOn);
  const runs = { few: [], many: [] };
  // A shared machine's speed drifts, so both sizes run equally long: five small runs before each large one, five after.
  for (let step = 0; step < 11 * Number(values.rounds); step++) {
    if (step % 11 === 5) runs.many.push(measure(many));
    else runs.few.push(measure(few));
  }
  const [small, big] = [summary(runs.few, mean), summary(runs.many, median)];
  report(title, { [`${large / 10} turns`]: small, [`${large} turns`]: big });
  console.log(`  ${(big.seconds / small.seconds).toFixed(1)} times as long`);
}

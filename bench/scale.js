// How the time and memory of `--preset lexical` grow, also with every turn printed into a slow pipe.
import { parseArgs } from 'node:util';
import { writeTurns } from './support/corpus.js';
import { alternate, dialeval, report } from './support/measure.js';

const { values } = parseArgs({
  options: { rows: { type: 'string', default: '1000000' }, rounds: { type: 'string', default: '1' } },
});
const large = Number(values.rows);
/** Reads 16 MB, rests a quarter of a second, and so on. */
const SLOW_PIPE = '"$@" | while [ "$(head -c 16000000 | wc -c)" -gt 0 ]; do sleep 0.25; done';

const commands = [large / 10, large].flatMap((turns) => {
  const lexical = dialeval('score', writeTurns(turns), '--preset', 'lexical');
  const piped = ['bash', '-o', 'pipefail', '-c', SLOW_PIPE, 'bash', ...lexical, '--level', 'turn', '--format', 'json'];
  return [
    [`${turns} turns`, lexical],
    [`${turns} turns, each into a slow pipe`, piped],
  ];
});
report('--preset lexical', alternate(Object.fromEntries(commands), Number(values.rounds)));

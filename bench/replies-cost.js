// What the checks of a reply's manner cost together, beside groundedness, on MTRAG's long replies.
// Usage: node bench/replies-cost.js [--rows 147] [--rounds 1]
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { alternate, DATA, dialeval, readRows, report, SCRATCH } from './support/measure.js';

const METRICS = 'refusal,toxicity,off_topic,unfinished,pii,instruction_leak,language_match';

const { values: flags } = parseArgs({
  options: { rows: { type: 'string', default: '147' }, rounds: { type: 'string', default: '1' } },
});
const instructions = 'You answer questions from the given passages, and say so where they do not hold the answer.';
const rows = readRows(join(DATA, 'behaviour/mtrag.jsonl')).slice(0, Number(flags.rows));
const input = join(SCRATCH, 'mtrag.jsonl');
writeFileSync(input, rows.map((row) => JSON.stringify({ ...row, instructions })).join('\n'));

const scoring = (metrics) => dialeval('score', input, '--no-cache', '--device', 'cpu', '--metrics', metrics);
const results = alternate({ groundedness: scoring('groundedness'), others: scoring(METRICS) }, Number(flags.rounds));
report(`${rows.length} replies of MTRAG`, results);
console.log(`The others take ${(results.others.seconds / results.groundedness.seconds).toFixed(2)} of its time.`);

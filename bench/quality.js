// What --preset quality costs, as a multiple of BERTScore, on dailydialog-zhao.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { alternate, DATA, dialeval, report, SCRATCH } from './support/measure.js';

const MOST = 12;
const { values } = parseArgs({ options: { rows: { type: 'string' }, rounds: { type: 'string', default: '1' } } });

const all = JSON.parse(readFileSync(join(DATA, 'rated/dstc10-dev/dailydialog-zhao_eval.json'), 'utf8'));
const items = all.slice(0, Number(values.rows ?? all.length));
const input = join(SCRATCH, 'dailydialog-zhao.json');
writeFileSync(input, JSON.stringify(items));

const score = (...args) => dialeval('score', input, '--no-cache', '--device', 'cpu', ...args);
const results = alternate(
  { bertscore: score('--metrics', 'bertscore'), quality: score('--preset', 'quality') },
  Number(values.rounds),
);
report(`Reference-free quality, ${items.length} turns`, results);
const ratio = results.quality.seconds / results.bertscore.seconds;
console.log(`  --preset quality costs ${ratio.toFixed(1)} times bertscore (at most ${MOST})`);
if (ratio > MOST) process.exitCode = 1;

// Plants each of eight regressions in a suite, with several seeds, and counts how often the chatbot preset's baseline
// check fails it in the right metric. Usage: node bench/regressions.js [--suite FILE] [--seeds 10]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { score } from '../dist/index.js';
import { readRows, ROOT, SCRATCH } from './support/measure.js';
import { plant, REGRESSIONS, reword } from './support/regressions.js';

const { values: flags } = parseArgs({
  options: {
    suite: { type: 'string', default: join(ROOT, 'fixtures/bank-suite.jsonl') },
    seeds: { type: 'string', default: '10' },
  },
});
const rows = readRows(flags.suite);
const baseline = join(SCRATCH, 'baseline');
await score(rows, { preset: 'chatbot', out: baseline });
const check = async (changed) => (await score(changed, { preset: 'chatbot', baseline })).baseline;

for (const [kind, [metric]] of Object.entries(REGRESSIONS)) {
  const found = [];
  for (let seed = 1; seed <= flags.seeds; seed++) {
    found.push((await check(plant(rows, kind, seed))).rows.find((row) => row.metric === metric));
  }
  const caught = found.filter(({ outcome }) => outcome === 'failed').length;
  const least = Math.min(...found.map(({ delta }) => Math.abs(delta)));
  console.log(`${kind}: ${metric} fails ${caught} of ${flags.seeds}; its smallest change is ${least.toFixed(3)}`);
}
const reworded = await check(reword(rows));
console.log(`Rewording every reply ${reworded.passed ? 'passes' : 'FAILS'}.`);
for (const { metric, delta, outcome } of reworded.rows) console.log(`  ${metric}: ${delta.toFixed(3)}, ${outcome}`);

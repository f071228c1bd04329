// The predictors on their test splits, through the command: node bench/predictors-accuracy.js [--precision int8]
// It uses the user's score cache, so that an interrupted run goes on where it stopped. Any Python 3 will do.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sampleCorrelation } from 'simple-statistics';
import { LABELS, TRAITS } from '../dist/models/predictors/labels.js';
import { DATA, dialeval, PYTHON, ROOT, SCRATCH } from './support/measure.js';

const run = ([program, ...args]) => execFileSync(program, args, { cwd: ROOT, encoding: 'utf8', maxBuffer: 2 ** 29 });

const examples = run([PYTHON, '-m', 'training.predictors.print_test_split', DATA]).trim().split('\n').map(JSON.parse);
const input = join(SCRATCH, 'test.jsonl');
writeFileSync(input, examples.map(({ text }) => JSON.stringify({ response: text })).join('\n'));
const flags = ['--metrics', 'er', '--level', 'turn', '--format', 'json', ...process.argv.slice(2)];
const { rows } = JSON.parse(run(dialeval('score', input, ...flags)));
const scored = examples.map((example, index) => ({ ...example, signals: rows[index].signals }));

const results = {};
for (const task of ['er', 'ip', 'ex', 'intent', 'emotion']) {
  const own = scored.filter(({ labels }) => task in labels);
  const right = own.filter(({ labels, signals }) => signals[task] === (LABELS[task]?.[labels[task]] ?? labels[task]));
  results[`${task}: accuracy`] = { value: +(right.length / own.length).toFixed(4), texts: own.length };
  const [unseen, unseenRight] = [own, right].map((some) => some.filter(({ seen }) => !seen).length);
  results[`${task}: on texts not in training`] = { value: +(unseenRight / unseen).toFixed(4), texts: unseen };
}
for (const side of ['response', 'reference']) {
  const own = scored.filter(({ source }) => source === side);
  for (const trait of TRAITS) {
    const r = sampleCorrelation(...['labels', 'signals'].map((kind) => own.map((example) => example[kind][trait])));
    results[`${trait}: r on ${side}s`] = { value: +r.toFixed(4), texts: own.length };
  }
}
console.table(results);

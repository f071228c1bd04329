// The chatbot preset on mtrag: its time and memory, beside transformers on the very same sentences and pairs, and beside
// BERTScore on the same replies. It also compares the entailment probabilities. $PYTHON needs torch and transformers.
// Usage: node bench/chatbot.js [--rows 147] [--rounds 1]
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { scoreLazily } from '../dist/commands/score.js';
import { groupBy } from '../dist/hierarchy/units.js';
import { sharing } from '../dist/metrics/metric.js';
import { defaultsOf } from '../dist/metrics/options.js';
import { findMetric } from '../dist/metrics/registry.js';
import { repositoryOf } from '../dist/models/hub/pins.js';
import { UNOBSERVED } from '../dist/observer.js';
import { computeSignals } from '../dist/scoring/signals.js';
import { alternate, DATA, dialeval, peer, readRows, report, SCRATCH } from './support/measure.js';

const { values: flags } = parseArgs({
  options: { rows: { type: 'string', default: '147' }, rounds: { type: 'string', default: '1' } },
});
const all = readRows(join(DATA, 'behaviour/mtrag.jsonl'));
const references = new Map(
  all.filter(({ system }) => system === 'reference').map(({ id, response }) => [id, response]),
);
const rows = all.slice(0, Number(flags.rows)).map((row) => ({ ...row, reference: references.get(row.id) }));
const input = join(SCRATCH, 'mtrag.jsonl');
writeFileSync(input, rows.map((row) => JSON.stringify(row)).join('\n'));

const { turns } = (await scoreLazily(rows, { metrics: 'length' })).run.corpus;
const runtime = { device: 'cpu', precision: 'fp32', offline: false, observer: UNOBSERVED };
const needs = [];
for (const metric of ['groundedness', 'contradiction', 'toxicity'].map((id) => findMetric(id))) {
  const environment = { resources: {}, runtime, allTurns: turns, shared: sharing() };
  needs.push(...(await metric.prepare(defaultsOf(metric.options), environment)).needs);
}
const read = await computeSignals(needs, turns, runtime, true);
const jobs = Array.from(
  groupBy(needs, ({ signal }) => signal.signature.model),
  ([name, own]) => {
    const inputs = own.flatMap((need) => turns.flatMap((turn) => need.inputs(turn, read)));
    const distinct = [...new Map(inputs.map((texts) => [JSON.stringify(texts), texts])).values()];
    const [{ signal }] = own;
    return {
      model: repositoryOf(name),
      classifies: signal.signature.signal === 'entailment',
      inputs: distinct,
      signal,
    };
  },
);
writeFileSync(join(SCRATCH, 'jobs.json'), JSON.stringify(jobs));

const scoring = (...options) => dialeval('score', input, '--no-cache', '--device', 'cpu', ...options);
const results = alternate(
  {
    '--preset chatbot': scoring('--preset', 'chatbot'),
    '--preset chatbot --precision int8': scoring('--preset', 'chatbot', '--precision', 'int8'),
    '--metrics bertscore': scoring('--metrics', 'bertscore'),
    transformers: peer('chatbot_models.py', join(SCRATCH, 'jobs.json')),
  },
  Number(flags.rounds),
);
report(
  `${rows.length} replies: ${jobs.map(({ model, inputs }) => `${inputs.length} inputs to ${model}`).join(', ')}`,
  results,
);

const theirs = JSON.parse(results.transformers.runs[0].stdout);
console.log(`  transformers without start-up: ${theirs.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(1)} s`);
const gaps = jobs.flatMap(({ classifies, inputs, signal }, job) =>
  (classifies ? inputs : []).flatMap((pair, place) => {
    const { entailment, contradiction } = theirs[job].probabilities[place];
    return read(signal, pair).map((ours, label) => Math.abs(ours - [entailment, contradiction][label]));
  }),
);
console.log(`  The largest difference in a probability: ${Math.max(...gaps).toExponential(1)}`);

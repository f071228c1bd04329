// Entailment on the CPU beside another built clone of dialeval, in turn: the time, and the largest difference in a probability.
// Usage: node bench/entailment.js OTHER_CLONE [--model NAME] [--pairs 150] [--rounds 3]
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { median } from 'simple-statistics';
import { DATA, readRows, ROOT } from './support/measure.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: 'string', default: 'cross-encoder/nli-MiniLM2-L6-H768' },
    pairs: { type: 'string', default: '150' },
    rounds: { type: 'string', default: '3' },
  },
});
const rows = readRows(join(DATA, 'behaviour/begin-wow.jsonl')).slice(0, Number(flags.pairs));
const inputs = rows.map(({ knowledge, response }) => [String(knowledge), response]);

async function runIn(clone) {
  const load = (file) => import(resolve(clone, 'dist', file));
  const runtime = {
    device: 'cpu',
    precision: 'fp32',
    offline: false,
    observer: (await load('observer.js')).UNOBSERVED,
  };
  const checkpoint = await (await load('models/checkpoint.js')).resolveCheckpoint(flags.model, runtime);
  const signal = (await load('models/entailment.js')).entailmentSignal(checkpoint);
  const [values, started] = [[], performance.now()];
  await signal.compute([{ signal, inputs, deliver: (index, value) => (values[index] = value) }], runtime);
  return { seconds: (performance.now() - started) / 1000, values: values.flat() };
}

const [own, other] = [[], []];
for (let round = 0; round < flags.rounds; round++) {
  own.push(await runIn(ROOT));
  other.push(await runIn(positionals[0]));
}
const seconds = [own, other].map((runs) => median(runs.map((run) => run.seconds)).toFixed(2));
const gap = Math.max(...own[0].values.map((value, place) => Math.abs(value - other[0].values[place])));
console.log(`${seconds[0]} s here and ${seconds[1]} s there; probabilities differ by at most ${gap.toExponential(1)}`);

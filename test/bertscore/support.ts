import { readFileSync } from 'node:fs';
import { score } from '../../src/commands/score.js';
import { fixture } from '../support/files.js';

const json = (name) => JSON.parse(readFileSync(fixture('bertscore', name), 'utf8'));

export const FAMILIES = ['bert', 'roberta', 'xlm-roberta', 'distilbert'];
/** From test/reference/bertscore.py. */
export const EXPECTED = json('expected.json');
export const EDGE_CASES = json('edge-cases.json');
export const LONG_CASES = [510, 511, 5000].map((words) => ({
  response: `${'so '.repeat(words - 1)}sad`,
  reference: ['That is so sad.'],
}));
export const tiny = (family) => fixture('bertscore', family);

/** Turn-level P, R and F with the tiny RoBERTa at layer 2, unless `set` says otherwise. */
export async function bertscore(rows, set = {}, options = {}) {
  const settings = Object.entries({ model: tiny('roberta'), layer: 2, ...set }).filter(
    ([, value]) => value !== undefined,
  );
  const result = await score(rows, {
    metrics: 'bertscore_p,bertscore_r,bertscore',
    set: settings.map(([name, value]) => `bertscore.${name}=${value}`),
    level: 'turn',
    device: 'cpu',
    threads: 1,
    noCache: true,
    // The package scores stop tokens too.
    raw: true,
    ...options,
  });
  const turns = result.rows;
  return {
    ...result,
    rows: turns,
    values: turns.map(({ scores }) => [scores.bertscore_p, scores.bertscore_r, scores.bertscore]),
  };
}

/** NaN if either side lacks a number. */
export function largestGap(actual, expected) {
  const [a, b] = [actual.flat(), expected.flat()];
  return a.length === b.length ? Math.max(...a.map((value, place) => Math.abs((value ?? NaN) - b[place]))) : NaN;
}

/** A runtime that counts the tokens that go through a model. */
export function countingRuntime(settings = {}) {
  const runtime = {
    device: 'cpu',
    precision: 'fp32',
    offline: true,
    threads: 1,
    tokens: 0,
    observer: { note() {}, start: () => ({ advance: (tokens) => (runtime.tokens += tokens) }) },
    ...settings,
  };
  return runtime;
}

/** Runs `[signal, inputs]` jobs as one pass, and gives each job's numbers. */
export async function compute(runtime, ...jobs) {
  const results = jobs.map(() => []);
  const deliverTo = (job) => (index, values) => (results[job][index] = values);
  await jobs[0][0].compute(
    jobs.map(([signal, inputs], job) => ({ signal, inputs, deliver: deliverTo(job) })),
    runtime,
  );
  return results;
}

import { expect } from '@jest/globals';
import { planOf } from '../../src/commands/options/plan.js';
import { score } from '../../src/commands/score.js';
import { mergeOptions } from '../../src/commands/options/settings.js';
import { UNOBSERVED } from '../../src/observer.js';
import { loadRun } from '../../src/scoring/load.js';
import { ROOT } from './files.js';

export const EXAMPLE = `${ROOT}examples/support-bots.jsonl`;

export const scoreOf = score;

/** One metric's value in each row. */
export async function valuesOf(input, metric, options = {}) {
  return (await scoreOf(input, { metrics: metric, ...options })).rows.map(({ scores }) => scores[metric]);
}

/** Matches a value whose numbers, at any depth, agree to this many decimals. */
export function nearly(expected, digits) {
  return JSON.parse(JSON.stringify(expected), (_key, value) =>
    typeof value === 'number' ? expect.closeTo(value, digits) : value,
  );
}

/** The run that some input and options give. */
export async function runOf(input, options, observer = UNOBSERVED) {
  return loadRun(input, await planOf(await mergeOptions('score', options)), observer);
}

import { expect } from '@jest/globals';
import { score } from '../../src/analysis/score.js';
import { ROOT } from './files.js';

export const EXAMPLE = `${ROOT}examples/support-bots.jsonl`;

/** The result of `score`, with its rows as a list. */
export async function scoreOf(input, options = {}) {
  const { result } = await score(input, options);
  return { ...result, rows: [...result.rows] };
}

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

import { spaceSeparated } from '../text/overlap-tokens.js';
import { defineMetric, meanOfTurns } from './metric.js';

/** Mean whitespace-separated words per response, from 0 up. */
export const length = defineMetric({
  id: 'length',
  version: 1,
  kind: 'sums',
  description: 'Mean words per response: the baseline that every metric has to beat',
  range: () => [0, Infinity],
  direction: () => 'none',
  options: {},
  prepare: () => ({ measure: ({ response }) => [spaceSeparated(response).length, 1] }),
  value: meanOfTurns,
});

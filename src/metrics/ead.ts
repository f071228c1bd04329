import { treebankTokens } from '../text/treebank.js';
import { defineMetric } from './metric.js';
import { integerOption } from './options.js';

/**
 * Expectation-adjusted Distinct (Liu et al. 2022): N / (V (1 - ((V - 1) / V)^C)), for N distinct tokens among C. The
 * divisor is the number of distinct tokens to expect in C even draws from a vocabulary of V, so a value can pass 1.
 */
export const ead = defineMetric({
  id: 'ead',
  version: 1,
  kind: 'counts',
  description: 'Distinct tokens over the number that is expected in a text of that size',
  range: () => [0, Infinity],
  direction: () => 'higher',
  options: { vocabulary: integerOption('the size of the vocabulary', 30_522, 2) },
  // Words are not drawn evenly, so the adjustment removes only a part of the drift.
  dependsOnSize: () => true,
  prepare: () => ({ measure: ({ response }) => treebankTokens(response) }),
  value: ({ distinct, total }, { vocabulary }) =>
    total === 0 ? 'no_tokens' : distinct / (vocabulary * -Math.expm1(total * Math.log1p(-1 / vocabulary))),
});

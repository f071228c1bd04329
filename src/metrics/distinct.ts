import { ngrams } from '../text/overlap-tokens.js';
import { treebankTokens } from '../text/treebank.js';
import { defineMetric, type Metric } from './metric.js';
import { integerOption } from './options.js';

/**
 * Distinct n-grams over all n-grams, pooled over the unit, from 0 to 1 (Li et al. 2016). No n-gram spans two responses.
 * With `tokens`, it is the exact expectation over all draws of that many n-grams without replacement (Hurlbert 1971).
 */
function distinct(n: number): Metric {
  return defineMetric({
    id: `distinct_${n}`,
    family: 'distinct',
    version: 1,
    kind: 'counts',
    description: `Distinct ${n}-grams over all ${n}-grams; it falls as the text grows`,
    range: () => [0, 1],
    direction: () => 'higher',
    options: {
      tokens: integerOption('score at this many n-grams, so that texts of different sizes can be compared', null, 1),
    },
    dependsOnSize: ({ tokens }) => tokens === null,
    prepare: () => ({ measure: ({ response }) => ngrams(treebankTokens(response), n) }),
    value(items, { tokens }) {
      if (items.total === 0) return 'no_ngrams';
      if (tokens === null) return items.distinct / items.total;
      return tokens > items.total ? 'too_few_tokens' : expectedDistinct(items.counts(), items.total, tokens) / tokens;
    },
  });
}

function expectedDistinct(counts: Uint32Array, total: number, draws: number): number {
  // missed[c] is the chance that the draw holds none of the c occurrences of an item.
  const missed = [1];
  let expected = 0;
  for (const count of counts) {
    for (let c = missed.length - 1; c < count; c++)
      missed.push((missed[c] * Math.max(0, total - draws - c)) / (total - c));
    expected += 1 - missed[count];
  }
  return expected;
}

export const DISTINCT_METRICS = [distinct(1), distinct(2)];

import { InputError } from '../errors.js';
import { suggest } from '../suggest.js';
import { BERTSCORE_METRICS } from './bertscore.js';
import { BLEU_METRICS } from './bleu.js';
import { BLEURT_METRICS } from './bleurt.js';
import { DISTINCT_METRICS } from './distinct.js';
import { HUMAN_CENTERED_METRICS, lexiconMetric } from './human-centered/index.js';
import { length } from './length.js';
import type { Metric } from './metric.js';
import { PREDICTED_METRICS } from './predicted/index.js';
import { QUALITY_METRICS } from './quality/index.js';
import { repetition } from './repetition.js';
import { rougeL } from './rouge.js';
import { metaMetric, ratingMetric } from './supplied.js';

export const METRICS: readonly Metric[] = [
  length,
  ...DISTINCT_METRICS,
  repetition,
  ...HUMAN_CENTERED_METRICS,
  ...BERTSCORE_METRICS,
  ...BLEURT_METRICS,
  ...PREDICTED_METRICS,
  ...BLEU_METRICS,
  rougeL,
  ...QUALITY_METRICS,
];

/** Metrics whose id is a prefix and a name of the user's own. */
export const NAMED_METRICS: ReadonlyMap<string, (id: string) => Metric> = new Map([
  ['rating.', ratingMetric],
  ['meta.', metaMetric],
  ['lexicon.', lexiconMetric],
]);

export function findMetric(id: string): Metric {
  const prefix = id.slice(0, id.indexOf('.') + 1);
  const metric =
    METRICS.find((each) => each.id === id) ?? (id === prefix ? undefined : NAMED_METRICS.get(prefix)?.(id));
  if (metric) return metric;
  const ids = METRICS.map((each) => each.id);
  throw new InputError(`there is no metric "${id}" (${suggest(id, ids, '"dialeval metrics" lists them')})`);
}

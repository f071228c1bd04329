import { InputError } from '../errors.js';
import { suggest } from '../suggest.js';
import { BERTSCORE_METRICS } from './bertscore.js';
import { BLEU_METRICS } from './bleu.js';
import { BLEURT_METRICS } from './bleurt.js';
import { CHATBOT_METRICS } from './chatbot/index.js';
import { classifierMetric, matchMetric } from './chatbot/own-checks.js';
import { CUSTOM } from './custom.js';
import { DISTINCT_METRICS } from './distinct.js';
import { ead } from './ead.js';
import { HUMAN_CENTERED_METRICS, lexiconMetric } from './human-centered/index.js';
import { JUDGE, JUDGE_METRICS } from './judge/index.js';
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
  ead,
  repetition,
  ...HUMAN_CENTERED_METRICS,
  ...BERTSCORE_METRICS,
  ...BLEURT_METRICS,
  ...PREDICTED_METRICS,
  ...BLEU_METRICS,
  rougeL,
  ...QUALITY_METRICS,
  ...CHATBOT_METRICS,
  ...JUDGE_METRICS,
];

/** Metrics whose id is a prefix and a name of the user's own. */
const NAMED_METRICS: ReadonlyMap<string, (id: string) => Metric> = new Map([
  ['rating.', ratingMetric],
  ['meta.', metaMetric],
  ['lexicon.', lexiconMetric],
  ['match.', matchMetric],
  ['classifier.', classifierMetric],
]);

/** `custom` holds the metrics of the user's plugins and rubrics, and such ones of saved runs. They come first. */
export function findMetric(id: string, custom: readonly Metric[] = []): Metric {
  const known = [...custom, ...METRICS];
  const prefix = id.slice(0, id.indexOf('.') + 1);
  const metric = known.find((each) => each.id === id) ?? (id === prefix ? undefined : NAMED_METRICS.get(prefix)?.(id));
  if (metric) return metric;
  const ids = known.map((each) => each.id);
  if (prefix === JUDGE) {
    const remedy = `"dialeval metrics" lists the rubrics, and --rubric ${id.slice(JUDGE.length)}=FILE adds your own`;
    throw new InputError(`there is no metric "${id}" (${suggest(id, ids, remedy)})`);
  }
  const remedy =
    prefix === CUSTOM ? 'give the file that defines it with --plugin FILE' : '"dialeval metrics" lists them';
  throw new InputError(
    `there is no metric "${id}" (${prefix === CUSTOM && custom.length === 0 ? remedy : suggest(id, ids, remedy)})`,
  );
}

import type { Metric } from '../metric.js';
import { agreeableness } from './agreeableness.js';
import { emotionMatching } from './emotion-matching.js';
import { emotionalEntropy } from './emotional-entropy.js';
import { empathy } from './empathy.js';
import { ownLexicon } from './own-lexicon.js';
import { styleMatching } from './style-matching.js';
import { metricOf, type Formula } from './word-metric.js';

const FORMULAS: readonly Formula[] = [emotionalEntropy, styleMatching, emotionMatching, agreeableness, empathy];

export const HUMAN_CENTERED_METRICS: readonly Metric[] = FORMULAS.map(metricOf);

/** The metric `lexicon.NAME`. */
export function lexiconMetric(id: string): Metric {
  return metricOf(ownLexicon(id));
}

/** The formula behind a metric, if it is one that lexicons give. */
export function findFormula(id: string): Formula | undefined {
  return id.startsWith('lexicon.') ? ownLexicon(id) : FORMULAS.find((formula) => formula.id === id);
}

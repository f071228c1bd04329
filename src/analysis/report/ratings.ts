import type { Run } from '../../scoring/run.js';
import { scoresOf } from '../agreement/correlations.js';
import { dimensionsOf } from '../agreement/dimensions.js';
import { scorerOf } from '../agreement/scorers.js';
import { correlationsOf, raterAgreementOf } from '../agreement/statistics.js';
import type { ReportDimension } from './data.js';

/** The ratings of all files together, and then, unless they are to be pooled, those of each of several rated files. */
export function ratedDimensions({ corpus, metrics }: Run, pool = false): ReportDimension[] {
  const ofFiles = pool ? [] : [...dimensionsOf(corpus.turns, {})];
  const hasSeveral = new Set(ofFiles.map(({ key }) => key.dataset)).size > 1;
  const together = [...dimensionsOf(corpus.turns, { pool: true })];
  return [...together, ...(hasSeveral ? ofFiles : [])].map((dimension, place) => ({
    name: dimension.key.dimension,
    source: place < together.length ? undefined : dimension.key.dataset,
    rated: dimension.key.rated,
    reliability: raterAgreementOf(dimension).reliability,
    agreements: metrics.map((scored) => {
      const { n, spearman, ci } = correlationsOf(scoresOf(scorerOf(scored), dimension).values, dimension);
      return { n, spearman, ci };
    }),
  }));
}

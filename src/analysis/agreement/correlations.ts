import type { Reason } from '../../metrics/metric.js';
import { holm } from '../../stats/holm.js';
import { withoutRoundingNoise } from '../../stats/rounding.js';
import type { Dimension, DimensionKey } from './dimensions.js';
import { NO_SCORE } from './external.js';
import { BASELINE, signOf, type Scorer } from './scorers.js';
import {
  correlationsOf,
  differenceOf,
  partialOf,
  raterAgreementOf,
  type Correlations,
  type Difference,
  type PartialCorrelation,
  type RaterAgreement,
} from './statistics.js';

export interface CorrelationRow extends DimensionKey, Correlations, Partial<PartialCorrelation> {
  metric: string;
  /** The rated units that have no value, counted by reason. */
  undefined?: Record<Reason, number>;
  /** The rated units for which outside scores are missing, wholly or in part. */
  missing?: number;
}

export interface MetricPairRow extends DimensionKey, Difference {
  a: string;
  b: string;
  /** Holm's, over the pairs tested on this dimension. */
  p_adjusted: number | null;
}

export interface CeilingRow extends DimensionKey, RaterAgreement {}

export interface DimensionResult {
  rows: CorrelationRow[];
  pairs: MetricPairRow[];
  ceiling: CeilingRow;
}

/** A scorer's values for the units of one dimension. */
interface Scores extends Pick<CorrelationRow, 'undefined' | 'missing'> {
  scorer: Scorer;
  /** NaN marks a unit with no value. */
  values: Float64Array;
}

/** Sets each scorer against one dimension's ratings, and against the baseline or, under `pairs`, every other scorer. */
export function correlateDimension(
  dimension: Dimension,
  scorers: readonly Scorer[],
  options: { partial?: string; pairs?: boolean },
): DimensionResult {
  const all = scorers.map((scorer) => scoresOf(scorer, dimension));
  const control = all.find(({ scorer }) => scorer.id === options.partial);
  const rows = all.map(({ scorer, values, ...gaps }) => ({
    ...dimension.key,
    metric: scorer.id,
    ...correlationsOf(values, dimension),
    ...(control && partialOf(values, control.values, dimension)),
    ...gaps,
  }));

  const baselineLast = all.toSorted((a, b) => Number(a.scorer.id === BASELINE) - Number(b.scorer.id === BASELINE));
  const signed = baselineLast.map(({ scorer, values }) => ({
    id: scorer.id,
    values: values.map((value) => signOf(scorer) * value),
  }));
  const tests = signed.flatMap((a, place) =>
    signed
      .slice(place + 1)
      .filter((b) => options.pairs || b.id === BASELINE)
      .map((b) => ({ ...dimension.key, a: a.id, b: b.id, ...differenceOf(a.values, b.values, dimension) })),
  );
  const adjusted = holm(tests.map(({ p }) => p));
  return {
    rows,
    pairs: tests.map((test, place) => ({ ...test, p_adjusted: adjusted[place] })),
    ceiling: { ...dimension.key, ...raterAgreementOf(dimension) },
  };
}

export function scoresOf(scorer: Scorer, { key, units }: Dimension): Scores {
  const scores: Scores = { scorer, values: new Float64Array(units.length) };
  units.forEach(({ turns }, place) => {
    const { value, undefined: reasons = {} } = scorer.score(turns, key.level === 'turn', key.dimension);
    scores.values[place] = withoutRoundingNoise(value ?? NaN);
    if (NO_SCORE in reasons) scores.missing = (scores.missing ?? 0) + 1;
    if (value !== null) return;
    const [[commonest]] = Object.entries(reasons).sort(([, a], [, b]) => b - a);
    scores.undefined ??= {};
    scores.undefined[commonest] = (scores.undefined[commonest] ?? 0) + 1;
  });
  return scores;
}

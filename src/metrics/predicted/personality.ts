/**
 * Pearson's r, across turns, between a trait as predicted for the response and for its first reference, averaged over
 * one or two traits (Fu et al. 2024). From -1 to 1, with chance at 0; undefined for one turn.
 */
import type { Trait } from '../../models/predictors/labels.js';
import { meanOf } from '../../stats/correlation.js';
import { defineMetric, type Details, type Metric, type Value } from '../metric.js';
import { measurerOf, type Part, PREDICTOR_MODELS } from './predictions.js';

const SUMS_PER_TRAIT = 6;
/** Equal values leave a sum of squared deviations of no more than this share of the squares, by rounding. */
const ROUNDING = 1e-10;

const moments: Part = (values) => {
  const [x, y] = values as number[];
  return [1, x, y, x * x, y * y, x * y];
};

function correlationOf([turns, x, y, xx, yy, xy]: Float64Array): Value {
  if (turns < 2) return 'single_turn';
  const [spreadX, spreadY] = [xx - (x * x) / turns, yy - (y * y) / turns];
  if (spreadX <= ROUNDING * xx || spreadY <= ROUNDING * yy) return 'constant';
  return Math.max(-1, Math.min(1, (xy - (x * y) / turns) / Math.sqrt(spreadX * spreadY)));
}

export function personalityMetric(id: string, traits: readonly Trait[], description: string): Metric {
  const partsOf = (sums: Float64Array): Value[] =>
    traits.map((_, place) => correlationOf(sums.subarray(SUMS_PER_TRAIT * place)));

  return defineMetric({
    id,
    version: 1,
    kind: 'sums',
    description,
    options: {},
    models: PREDICTOR_MODELS,
    range: () => [-1, 1],
    direction: () => 'higher',
    requires: () => ['reference'],
    prepare: (_, environment) =>
      measurerOf(new Map(traits.map((trait) => [trait, moments])), ['response', 'reference'], environment),
    value(sums) {
      const parts = partsOf(sums);
      return parts.find((part) => typeof part === 'string') ?? meanOf(parts as number[]);
    },
    details(sums) {
      const details: Details = { chance: sums[0] > 1 ? 0 : null };
      for (const [place, part] of traits.length > 1 ? partsOf(sums).entries() : []) {
        details[traits[place]] = typeof part === 'number' ? part : null;
      }
      return details;
    },
  });
}

import { isTrait, type Mechanism, type Trait } from '../../models/predictors/labels.js';
import { defineMetric, meanOfTurns, type Metric } from '../metric.js';
import { measurerOf, type Part, PREDICTOR_MODELS } from './predictions.js';

const valueAndCount: Part = ([value]) => [value as number, 1];

/** The mean prediction for the responses alone: a share for a mechanism, and for a trait its predictor's own scale. */
export function meanPredictionMetric(name: Mechanism | Trait, description: string): Metric {
  return defineMetric({
    id: name,
    version: 1,
    kind: 'sums',
    description,
    options: {},
    models: PREDICTOR_MODELS,
    range: () => (isTrait(name) ? [-Infinity, Infinity] : [0, 1]),
    direction: () => (isTrait(name) ? 'none' : 'higher'),
    prepare: (_, environment) => measurerOf(new Map([[name, valueAndCount]]), ['response'], environment),
    value: meanOfTurns,
  });
}

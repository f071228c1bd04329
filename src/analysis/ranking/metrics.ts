import type { ScoredMetric } from '../../scoring/run.js';

/** The factor that makes the better of two scores the larger. */
export const SIGNS = { higher: 1, lower: -1, none: 0 };

export const signOf = ({ metric, options }: ScoredMetric): number => SIGNS[metric.direction(options)];

export const idsOf = (metrics: readonly ScoredMetric[]): string => metrics.map(({ id }) => id).join(', ');

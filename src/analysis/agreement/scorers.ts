import type { Turn } from '../../hierarchy/levels.js';
import type { Direction } from '../../metrics/metric.js';
import { pool, type Pooled } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';

/** The metric that every other has to beat. */
export const BASELINE = 'length';

/** Whatever is set against human ratings: one of the run's metrics, or scores from outside. */
export interface Scorer {
  readonly id: string;
  readonly direction: Direction;
  /** `single` says that the unit is at turn level. Outside scores may differ by dimension. */
  score(turns: readonly Turn[], single: boolean, dimension?: string): Pooled;
}

export function scorerOf(scored: ScoredMetric): Scorer {
  return {
    id: scored.id,
    direction: scored.metric.direction(scored.options),
    score: (turns, single) => pool(scored, turns, single),
  };
}

/** -1 where lower is better, since such a scorer agrees with people when its correlation is negative. */
export function signOf({ direction }: Scorer): 1 | -1 {
  return direction === 'lower' ? -1 : 1;
}

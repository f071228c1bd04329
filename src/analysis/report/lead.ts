import type { Leaderboard } from '../ranking/leaderboard.js';
import { SIGNS } from '../ranking/metrics.js';
import { isSignificant } from '../ranking/round-robin.js';
import type { ReportLead } from './data.js';

/** The test between the two best scores of a metric, if it ranks two systems. */
export function leadIn({ rows, pairs, directions }: Leaderboard, metric: string): ReportLead | undefined {
  const [first, second] = rows
    .filter((row) => row.metric === metric && row.rank !== null)
    .sort((a, b) => SIGNS[directions[metric]] * (b.score! - a.score!))
    .map(({ system }) => system);
  const tests = pairs.filter((pair) => pair.metric === metric);
  const pair = tests.find(({ a, b }) => [a, b].includes(first) && [a, b].includes(second));
  if (!pair) return undefined;
  const isAtEqualSize = tests.some(({ equal_size_delta: delta }) => delta !== undefined);
  return { first, second, p: pair.p_adjusted, isSignificant: isSignificant(pair), isAtEqualSize };
}

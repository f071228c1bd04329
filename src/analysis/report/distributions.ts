import type { Turn } from '../../hierarchy/levels.js';
import { pool } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { pearson, ranks, spearman } from '../../stats/correlation.js';
import { rounded } from './conversations.js';
import type { Bins, Score } from './data.js';

const BINS = 30;
/** The share of the values at each end that may not stretch the axis. */
const OUTLIERS = 0.005;

/** By turn index. NaN marks a turn with no value. */
export function turnValues(scored: ScoredMetric, turns: readonly Turn[]): Float64Array {
  return Float64Array.from(turns, (turn) => pool(scored, [turn], true).value ?? NaN);
}

export function binsFor(values: Float64Array): Bins | undefined {
  const sorted = values.filter((value) => !Number.isNaN(value)).sort();
  if (sorted.length === 0) return undefined;
  const trimmed = Math.floor(OUTLIERS * sorted.length);
  const cut = sorted[trimmed] === sorted[sorted.length - 1 - trimmed] ? 0 : trimmed;
  const [least, most] = [sorted[cut], sorted[sorted.length - 1 - cut]];
  // Bins of a fractional width would hold unequal numbers of whole values.
  const isWhole = least === most || sorted.every(Number.isInteger);
  const width = isWhole ? Math.ceil((most - least + 1) / BINS) : (most - least) / (BINS - 1);
  return { start: least - (isWhole ? 1 : width) / 2, width };
}

export function histogramOf(values: Float64Array, turns: readonly Turn[], bins: Bins | undefined): number[] {
  if (!bins) return [];
  const counts = new Array<number>(BINS).fill(0);
  for (const { index } of turns) {
    const bin = Math.floor((values[index] - bins.start) / bins.width);
    if (!Number.isNaN(bin)) counts[Math.max(0, Math.min(BINS - 1, bin))]++;
  }
  return counts.slice(0, counts.findLastIndex((count) => count > 0) + 1);
}

/** Spearman between each two lists of turn values, over those of `turns` that are in both. */
export function correlationMatrix(lists: readonly Float64Array[], turns: readonly Turn[]): Score[][] {
  const shown = lists.map((list) => Float64Array.from(turns, ({ index }) => list[index]));
  // Ranking is the slow part, and a list with no gaps has the same ranks in every pair.
  const ranked = shown.map((list) => (list.some(Number.isNaN) ? undefined : ranks(list)));
  const between = (a: number, b: number): Score => {
    if (ranked[a] && ranked[b]) return turns.length < 3 ? null : pearson(ranked[a], ranked[b]);
    const [x, y] = [a, b].map((list) => shown[list].filter((_, i) => !Number.isNaN(shown[a][i] + shown[b][i])));
    return x.length < 3 ? null : spearman(x, y);
  };
  const triangle = lists.map((_, row) => Array.from({ length: row + 1 }, (_, column) => rounded(between(row, column))));
  return lists.map((_, row) => lists.map((_, column) => triangle[Math.max(row, column)][Math.min(row, column)]));
}

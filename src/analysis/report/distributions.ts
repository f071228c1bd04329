import type { Turn } from '../../hierarchy/levels.js';
import { pool } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { pearson, ranks, spearman } from '../../stats/correlation.js';
import { binOf, BINS, binsFor } from './bins.js';
import type { Histograms, Score } from './data.js';
import { rounded } from './rounding.js';

/** By turn index. NaN marks a turn with no value. */
export function turnValues(scored: ScoredMetric, turns: readonly Turn[]): Float64Array {
  return Float64Array.from(turns, (turn) => pool(scored, [turn], true).value ?? NaN);
}

/** Counts the values as the page holds them, which is rounded. */
export function histogramsOf(values: Float64Array, systems: readonly (readonly Turn[])[]): Histograms | null {
  const held = values.map((value) => rounded(value) ?? NaN);
  const bins = binsFor(held);
  if (!bins) return null;
  const counts = systems.map((turns) => {
    const own = new Array<number>(BINS).fill(0);
    for (const { index } of turns) if (!Number.isNaN(held[index])) own[binOf(held[index], bins)]++;
    return own;
  });
  return { bins, counts };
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

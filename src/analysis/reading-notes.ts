import { isBlank, type Level } from '../hierarchy/levels.js';
import { unitsOf } from '../hierarchy/units.js';
import { sumsOf } from '../scoring/pool.js';
import type { Run, ScoredMetric } from '../scoring/run.js';
import type { Group } from './groups.js';

/** What someone has to know to read a run's values at one level. */
export function readingNotes(run: Run, groups: readonly Group[], level: Level): string[] {
  const { turns } = run.corpus;
  const blank = turns.filter(isBlank).length;
  return [
    ...(blank > 0
      ? [
          `${blank} of ${turns.length} responses ${blank === 1 ? 'is blank; it is' : 'are blank; they are'} scored like any other.`,
        ]
      : []),
    ...run.metrics.flatMap((scored) => cautions(scored, groups, level)),
    ...(level === 'system' ? unequalSizes(run, groups) : []),
  ];
}

function cautions(scored: ScoredMetric, groups: readonly Group[], level: Level): string[] {
  if (scored.kind !== 'sums' || !scored.metric.caution || scored.columns.width === 0) return [];
  const counts = new Map<string, number>();
  let units = 0;
  for (const group of groups) {
    for (const { turns } of unitsOf(group.turns, level)) {
      const caution = scored.metric.caution(scored.metric.details?.(sumsOf(scored, turns), scored.options) ?? {});
      if (caution) counts.set(caution, (counts.get(caution) ?? 0) + 1);
      units++;
    }
  }
  return Array.from(counts, ([caution, count]) => `${scored.id}, ${count} of ${units} ${level}s: ${caution}`);
}

/** Counts of distinct items fall as the text grows, so rows with much more text than others look worse. */
function unequalSizes({ metrics }: Run, groups: readonly Group[]): string[] {
  const scored = metrics.find(({ kind, options }) => kind === 'counts' && options.tokens === null);
  if (scored?.kind !== 'counts') return [];
  const sizes = groups.flatMap((group) =>
    Array.from(unitsOf(group.turns, 'system'), ({ turns }) =>
      turns.reduce((sum, { index }) => sum + scored.columns.idsOf(index).length, 0),
    ),
  );
  const [least, most] = [sizes.reduce((a, b) => Math.min(a, b), Infinity), sizes.reduce((a, b) => Math.max(a, b), 0)];
  if (most <= 1.25 * least) return [];
  return [
    `Distinct-n falls as the text grows, and these rows hold ${least} to ${most} n-grams; compare them at one size with --set distinct.tokens=N.`,
  ];
}

/** Which turns stand side by side, and in what order. */
import type { ReportCheck, Score } from '../../../analysis/report/data.js';
import { citedTurn, type Detail, type System, type Turn } from '../detail.js';
import { type ChosenMetric, type Page, sortedBy } from '../page.js';
import { differInCalls } from '../text/call.js';

/** Against a baseline, a turn that is new has no left side, and one that is missing no right side. */
export interface Pair {
  left?: Turn;
  right?: Turn;
  /** The right one's value minus the left one's. */
  change: Score;
  kind: 'paired' | 'new' | 'missing' | 'lost';
}

/** The check that was followed, or else the first of the chosen metric. Those that did not pass come first. */
export function checkOf({ summary, state, metric }: Page): ReportCheck | undefined {
  const checks = summary.verdict?.checks ?? [];
  const isOfView = (check: ReportCheck): boolean =>
    check.metric === metric.id && !check.worst && (state.right ?? check.system) === check.system;
  return checks[Number(state.check)] ?? checks.find(isOfView);
}

/** By default the check's system beside its baseline, or else the first two. */
export function sidesOf({ state }: Page, { systems }: Detail, check: ReportCheck | undefined): [System, System] {
  const named = (name: string | undefined): System | undefined => systems.find((system) => system.name === name);
  const olds = systems.filter(({ baselineOf }) => baselineOf !== undefined);
  const old = olds.find(({ baselineOf }) => baselineOf === (state.right ?? check?.system)) ?? olds.at(0);
  return [named(state.left) ?? old ?? systems[0], named(state.right) ?? named(old?.baselineOf) ?? systems[1]];
}

export function pairsOf(leftSystem: System, rightSystem: System, { place }: ChosenMetric): Pair[] {
  const byItem = new Map(leftSystem.turns.map((turn) => [turn.item, turn]));
  byItem.delete(undefined);
  const pairs = rightSystem.turns.map((right): Pair => {
    const left = byItem.get(right.item);
    const [from, to] = [left?.scores[place] ?? null, right.scores[place]];
    const kind = !left ? 'new' : from !== null && to === null ? 'lost' : 'paired';
    return { left, right, change: from === null || to === null ? null : to - from, kind };
  });
  if (leftSystem.baselineOf !== rightSystem.name) return pairs.filter(({ left }) => left);
  const missing = leftSystem.turns.filter(({ item }) => item === undefined);
  return [...pairs, ...missing.map((left): Pair => ({ left, change: null, kind: 'missing' }))];
}

export function sortedPairs(pairs: Pair[], gap: string, page: Page, check: ReportCheck | undefined): Pair[] {
  const { place, sign } = page.metric;
  const callsDiffer = ({ left, right }: Pair): boolean => Boolean(left && right && differInCalls(left, right));
  const changedFirst = sortedBy(pairs, (pair) =>
    Number(pair.left?.response === pair.right?.response && !callsDiffer(pair)),
  );
  if (gap === 'calls') return sortedBy(changedFirst, (pair) => Number(!callsDiffer(pair)));
  if (gap !== 'worse') {
    return sortedBy(changedFirst, ({ change }) =>
      change === null ? null : gap === 'better' ? -sign * change : -Math.abs(change),
    );
  }

  const citedTurns = new Set(check?.turns.map((turn) => citedTurn(page.detail!, check, turn)));
  const cited = new Set(pairs.filter(({ left, right }) => citedTurns.has(right ?? left)));
  const citedKinds = new Set([...cited].map(({ kind }) => kind));
  const olds = pairs.flatMap(({ left }) => left?.scores[place] ?? []);
  const oldMean = olds.reduce((sum, value) => sum + value / olds.length, 0);
  const worstFirst = sortedBy(changedFirst, ({ right, change, kind }) => {
    // These have no change to go by. They lead where they are what the check is about, and otherwise follow the falls.
    if (kind === 'lost' || kind === 'missing') return citedKinds.has(kind) ? -Number.MAX_VALUE : -Number.MIN_VALUE;
    const value = right!.scores[place];
    return value === null ? null : sign * (change ?? value - oldMean);
  });
  return sortedBy(worstFirst, (pair) => Number(!cited.has(pair)));
}

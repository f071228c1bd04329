/** A fault is known by its turn, its metric and its item, such as the address that leaked. */
import { NOT_ASKED } from '../../hierarchy/call.js';
import type { Turn } from '../../hierarchy/levels.js';
import { groupBy } from '../../hierarchy/units.js';
import { failed } from '../../metrics/chatbot/failed.js';
import { turnValue } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { chanceOfAll, chanceOfAtLeast } from '../../stats/drawing.js';
import { SIGNIFICANCE } from '../../stats/holm.js';
import { cite, type CitedTurn, toCite } from './cited-turn.js';
import type { Counterparts } from './counterparts.js';
import { repeatsAmong } from './repeats.js';
import { type Shift, shiftOf } from './shift.js';

export interface Faults {
  /** The turns that have a fault which their counterpart in the baseline lacks. */
  new: number;
  /** The turns whose faults the baseline has too. */
  known: number;
  /** The turns whose faults the baseline has in only some repeats of that turn, and not clearly fewer. */
  flaky: number;
  /** The first of the new ones. */
  turns: CitedTurn[];
}

/** `shown` has the evidence of the faults that only a baseline can show. Gives `undefined` for a metric without faults. */
export function faultsOf(
  now: ScoredMetric,
  before: ScoredMetric,
  system: Counterparts,
  shown?: ReadonlyMap<Turn, string>,
): Faults | undefined {
  if (!now.metric.isFault && !shown) return undefined;
  const { counterpartOf, failures } = system;
  // A failed turn breaks most expectations, but these are no faults of its own, and so none that the baseline knows.
  const isJudged = (turn: Turn): boolean => now.id === failed.id || now.metric.harmsWhenFailed || !failures.has(turn);
  // The text that a bot falls back on is the same in whichever turn fails.
  const inFallbacks = new Set(
    now.metric.harmsWhenFailed ? system.before.flatMap((old) => (failures.has(old) ? itemsOf(before, old) : [])) : [],
  );
  const judged = system.now.filter(isJudged);
  const found = { fresh: [] as Turn[], known: [] as Turn[], flaky: [] as Turn[] };
  for (const turn of judged) {
    const [items, old] = [itemsOf(now, turn), counterpartOf.get(turn)];
    const earlier = old && isJudged(old) && items.length > 0 ? itemsOf(before, old) : [];
    const repeats = items.length > 0 ? system.earlierRepeats(turn).map((repeat) => itemsOf(before, repeat)) : [];
    const isKnown = (item: string): boolean =>
      [earlier, ...repeats].some((all) => all.includes(item)) || (failures.has(turn) && inFallbacks.has(item));
    const isFlaky = (item: string): boolean => new Set(repeats.map((all) => all.includes(item))).size > 1;
    if (shown?.has(turn) || !items.every(isKnown)) found.fresh.push(turn);
    else if (items.length > 0) found[items.some(isFlaky) ? 'flaky' : 'known'].push(turn);
  }
  const risen = found.flaky.length > 0 ? risenAmong(found.flaky, now, before, judged, system) : [];
  const fresh = found.fresh.concat(risen);
  const turns = toCite(fresh).map((turn) => {
    const old = counterpartOf.get(turn);
    const cited = cite({ turn, scored: now }, old && { turn: old });
    return { ...cited, evidence: shown?.get(turn) ?? cited.evidence };
  });
  return { new: fresh.length, known: found.known.length, flaky: found.flaky.length - risen.length, turns };
}

/** The flaky turns with a fault that clearly more repeats have now, by Fisher's exact test with Bonferroni's correction. */
function risenAmong(
  flaky: readonly Turn[],
  now: ScoredMetric,
  before: ScoredMetric,
  judged: readonly Turn[],
  { earlierRepeats }: Counterparts,
): Turn[] {
  const groups = groupBy(flaky, repeatsAmong(judged));
  return [...groups].flatMap(([repeats, turns]) => {
    const ofNow = repeats.map((turn) => itemsOf(now, turn));
    const ofBoth = ofNow.concat(earlierRepeats(turns[0]).map((turn) => itemsOf(before, turn)));
    function hasRisen(item: string): boolean {
      const [count, total] = [ofNow, ofBoth].map((all) => all.filter((items) => items.includes(item)).length);
      return groups.size * chanceOfAtLeast(count, total, ofBoth.length, ofNow.length) < SIGNIFICANCE;
    }
    return turns.filter((turn) => itemsOf(now, turn).some(hasRisen));
  });
}

function itemsOf(scored: ScoredMetric, turn: Turn): readonly string[] {
  const { id, metric, options, evidence } = scored;
  const value = metric.isFault ? turnValue(scored, turn) : null;
  if (value === null || !metric.isFault?.(value, options)) return [];
  // A turn fails or it does not, whatever the words of its error.
  if (id === failed.id) return [id];
  const items = metric.faultItems?.(turn) ?? [];
  return items.length > 0 ? items : [evidence.get(turn.index) ?? id];
}

/**
 * Where some failures are gone while others have appeared, calls fail at random, and it is their rate that counts. Each
 * call is a trial of its own, or a few long dialogs could lose a fifth of their turns to "chance".
 */
export function failureRateOf(system: Counterparts): Shift | undefined {
  const { now, counterpartOf, failures } = system;
  const calls = now.filter((turn) => ![turn, counterpartOf.get(turn)].some((each) => each?.call.error === NOT_ASKED));
  const changeOf = (turn: Turn): number => Number(failures.has(turn)) - Number(failures.has(counterpartOf.get(turn)!));
  const shift = shiftOf(calls, changeOf, (turn) => turn);
  return shift.better > 0 && shift.worse.length > 0 && !breaksOneTurn(shift.worse, calls, system) ? shift : undefined;
}

/** Whether a turn that failed in no repeat now fails in every one, which failures at random would seldom do. */
function breaksOneTurn(worse: readonly Turn[], calls: readonly Turn[], { failures }: Counterparts): boolean {
  const failing = calls.filter((turn) => failures.has(turn)).length;
  return [...groupBy(worse, repeatsAmong(calls))].some(
    ([{ length: repeats }, turns]) =>
      turns.length === repeats && (calls.length / repeats) * chanceOfAll(failing, calls.length, repeats) < SIGNIFICANCE,
  );
}

/** A fault is known by its turn, its metric and its item, such as the address that leaked. */
import type { Turn } from '../../hierarchy/levels.js';
import { failed } from '../../metrics/chatbot/failed.js';
import { turnValue } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { cite, type CitedTurn, toCite } from './cited-turn.js';
import type { Counterparts } from './counterparts.js';
import { type Shift, shiftOf } from './shift.js';

export interface Faults {
  /** The turns that have a fault which their counterpart in the baseline lacks. */
  new: number;
  /** The turns whose faults the baseline has too. */
  known: number;
  /** The turns whose faults the baseline has in only some repeats of that turn. */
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
  const fresh: Turn[] = [];
  const counts = { known: 0, flaky: 0 };
  for (const turn of system.now.filter(isJudged)) {
    const [items, old] = [itemsOf(now, turn), counterpartOf.get(turn)];
    const earlier = old && isJudged(old) && items.length > 0 ? itemsOf(before, old) : [];
    const repeats = items.length > 0 ? system.earlierRepeats(turn).map((repeat) => itemsOf(before, repeat)) : [];
    const isKnown = (item: string): boolean =>
      [earlier, ...repeats].some((all) => all.includes(item)) || (failures.has(turn) && inFallbacks.has(item));
    const isFlaky = (item: string): boolean => new Set(repeats.map((all) => all.includes(item))).size > 1;
    if (shown?.has(turn) || !items.every(isKnown)) fresh.push(turn);
    else if (items.length > 0) counts[items.some(isFlaky) ? 'flaky' : 'known']++;
  }
  const turns = toCite(fresh).map((turn) => {
    const old = counterpartOf.get(turn);
    const cited = cite({ turn, scored: now }, old && { turn: old });
    return { ...cited, evidence: shown?.get(turn) ?? cited.evidence };
  });
  return { new: fresh.length, ...counts, turns };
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
export function failureRateOf({ now, counterpartOf, failures }: Counterparts): Shift | undefined {
  const changeOf = (turn: Turn): number => Number(failures.has(turn)) - Number(failures.has(counterpartOf.get(turn)!));
  const shift = shiftOf(now, changeOf, (turn) => turn);
  return shift.better > 0 && shift.worse.length > 0 ? shift : undefined;
}

import { promptOf, type Turn } from '../../hierarchy/levels.js';
import { groupBy } from '../../hierarchy/units.js';
import { turnValue } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { maskPersonalData } from '../../text/personal-data.js';
import { cite, CITED, type CitedTurn } from './cited-turn.js';
import type { Counterparts } from './counterparts.js';

export interface Faults {
  /** The turns that are faults now, and were none in the baseline. */
  new: number;
  /** Those that were faults in the baseline too. */
  known: number;
  /** The first of the new ones, each with the baseline's reply if it has a counterpart. */
  turns: (CitedTurn & { baseline_response?: string })[];
}

/** Gives `undefined` for a metric that marks no faults. */
export function faultsOf(now: ScoredMetric, before: ScoredMetric, system: Counterparts): Faults | undefined {
  if (!now.metric.isFault) return undefined;
  const faultsIn = (scored: ScoredMetric, turns: readonly Turn[]): Turn[] =>
    turns.filter((turn) => {
      const value = turnValue(scored, turn);
      return value !== null && scored.metric.isFault?.(value, scored.options);
    });
  const { a, b } = system.pairing;
  const counterparts = new Map(a.map((turn, pair) => [turn, b[pair]]));
  const paired = new Set(b);
  const earlier = new Set(faultsIn(before, system.before));
  // Turns that nothing tells apart, such as those with one prompt and no id, are matched one for one by their prompt.
  const unpaired = groupBy(
    [...earlier].filter((turn) => !paired.has(turn)),
    promptOf,
  );

  const faults = faultsIn(now, system.now);
  const fresh = faults.filter((turn) => {
    const counterpart = counterparts.get(turn) ?? unpaired.get(promptOf(turn))?.pop();
    return !counterpart || !earlier.has(counterpart);
  });
  const turns = fresh.slice(0, CITED).map((turn) => ({
    ...cite(now, turn, turnValue(now, turn)!),
    baseline_response: counterparts.has(turn) ? maskPersonalData(counterparts.get(turn)!.response) : undefined,
  }));
  return { new: fresh.length, known: faults.length - fresh.length, turns };
}

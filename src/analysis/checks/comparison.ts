/** Measures how one metric of one system has changed since the baseline. `decision.ts` judges the result. */
import type { Turn } from '../../hierarchy/levels.js';
import { failed } from '../../metrics/chatbot/failed.js';
import type { ModelAccess, TurnPair } from '../../metrics/metric.js';
import { hasStatistics, sumsOf, turnValue } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';
import type { Pairing } from '../significance/pairing.js';
import { isUnjudged } from './accounting.js';
import type { Counterparts } from './counterparts.js';
import { failureRateOf, type Faults, faultsOf } from './faults.js';
import { type Change, changeOf, type ScoredTurns } from './regression.js';
import { type Shift, shiftOf } from './shift.js';

export interface Comparison {
  system: Counterparts;
  /** The turns that have statistics, and have not failed unless the metric is `failed`. */
  now: ScoredTurns;
  before: ScoredTurns;
  /** The pairs of such turns. */
  pairing: Pairing;
  /** How many pairs have a value on both sides, and how many have one on either or should have had one. */
  valued: { both: number; either: number };
  better: number;
  change: Change;
  /** Where it is these turns that decide, and not the mean. Its p is that of `change`. */
  events?: Shift;
  /** The turns that have no value any more, as a reply that claims nothing has none, against those that now have one. */
  silence?: Shift;
  faults?: Faults;
}

export async function compareSystem(
  ofNow: ScoredMetric,
  ofBefore: ScoredMetric,
  system: Counterparts,
  seed: number,
  models: ModelAccess,
): Promise<Comparison> {
  const { metric, options } = ofNow;
  const old = (turn: Turn): Turn => system.counterpartOf.get(turn)!;
  const counts = (turn: Turn): boolean => ofNow.id === failed.id || !system.failures.has(turn);
  const [now, before] = [sideOf(ofNow, system.now, counts), sideOf(ofBefore, system.before, counts)];
  const pairs = system.pairing.a.filter((turn) => counts(turn) && counts(old(turn)));
  const pairing = only(
    system.pairing,
    new Set(pairs.filter((turn) => hasStatistics(ofNow, turn) && hasStatistics(ofBefore, old(turn)))),
  );
  const better = metric.direction(options) === 'higher' ? 1 : -1;
  const change = changeOf(now, before, pairing, better, seed);

  // Every turn adds to a count of words, and some metrics, such as a correlation, have no value for any single turn.
  const values = new Map(
    (ofNow.kind === 'sums' ? pairs : []).map((turn) => [
      turn,
      [turnValue(ofNow, turn), turnValue(ofBefore, old(turn))],
    ]),
  );
  const either = pairs.filter((turn) => values.get(turn)?.some((value) => value !== null || isUnjudged(ofNow, turn)));
  const both = either.filter((turn) => !values.get(turn)!.includes(null));
  const valued = either.length > 0 ? { both, either } : { both: pairing.a, either: pairing.a };
  const silence = shiftOf(either, (turn) => {
    const [value, earlier] = values.get(turn)!;
    return Number(value === null) - Number(earlier === null);
  });
  const sumsAt = (scored: ScoredMetric, turn: Turn): Float64Array | undefined =>
    scored.kind === 'sums' && hasStatistics(scored, turn) ? sumsOf(scored, [turn]) : undefined;
  const pairOf = (turn: Turn): TurnPair => ({
    now: turn,
    before: old(turn),
    statistics: { now: sumsAt(ofNow, turn), before: sumsAt(ofBefore, old(turn)) },
  });
  const events = ofNow.id === failed.id ? failureRateOf(system) : await turnedWrong(ofNow, pairing.a, pairOf, models);
  const shown = await metric.faultsSince?.(pairs.map(pairOf), options, models);
  return {
    system,
    now,
    before,
    pairing,
    valued: { both: valued.both.length, either: valued.either.length },
    better,
    change: events ? { ...change, p_drop: events.p } : change,
    events,
    silence: silence.worse.length + silence.better > 0 ? silence : undefined,
    faults: faultsOf(ofNow, ofBefore, system, shown),
  };
}

/** The turns that became wrong against those that became right, if the metric says which turns are wrong. */
async function turnedWrong(
  { metric, options }: ScoredMetric,
  turns: readonly Turn[],
  pairOf: (turn: Turn) => TurnPair,
  models: ModelAccess,
): Promise<Shift | undefined> {
  if (metric.kind !== 'sums') return undefined;
  const changes = await metric.changesSince?.(turns.map(pairOf), options, models);
  if (changes) return shiftOf(turns, (turn) => changes.get(turn) ?? 0);
  if (!metric.isWrong) return undefined;
  return shiftOf(turns, (turn) => {
    const { now, before } = pairOf(turn).statistics;
    return Number(metric.isWrong!(now!, options)) - Number(metric.isWrong!(before!, options));
  });
}

function sideOf(scored: ScoredMetric, turns: readonly Turn[], counts: (turn: Turn) => boolean): ScoredTurns {
  return { scored, turns: turns.filter((turn) => counts(turn) && hasStatistics(scored, turn)) };
}

function only(pairing: Pairing, turns: ReadonlySet<Turn>): Pairing {
  const keep = (_: unknown, pair: number): boolean => turns.has(pairing.a[pair]);
  return { ...pairing, a: pairing.a.filter(keep), b: pairing.b.filter(keep), dialogOf: pairing.dialogOf.filter(keep) };
}

/** Decides whether one metric of one system passes against the baseline. */
import type { Turn } from '../../hierarchy/levels.js';
import { failed } from '../../metrics/chatbot/failed.js';
import { SIGNIFICANCE } from '../../stats/holm.js';
import { effectBehind, unitsNeeded } from '../../stats/student.js';
import type { Join } from '../significance/pairing.js';
import { lostSince } from './accounting.js';
import { cite, type CitedTurn, toCite } from './cited-turn.js';
import type { Comparison } from './comparison.js';
import type { Faults } from './faults.js';
import { type Change, fallenTurns, isLargeDrop } from './regression.js';
import type { Shift } from './shift.js';
import { type Allowance, allowanceFor, type Tolerances } from './tolerance.js';

/** Devices and batches differ by about this share of a value, sometimes all in one direction. */
const ROUNDING = 1e-6;
/** In standard deviations of the paired differences: the least that a large drop is, and what an untestable one is taken for. */
const EFFECT = { large: 0.35, untested: 2 };
/** Shares of the turns: how many may lose their value to a change of wording, and from where a shift is large. */
const SHARE = { silent: 0.05, large: 0.25 };

/**
 * How many turns have to become wrong in a way that is seldom seen. A test would need nine. Whatever the rate at which an
 * unchanged bot has such turns at random, it has this many new ones in at most 4% of checks.
 */
const MANY = { atLeast: 4, forEachBetter: 2 };

export interface DecisionRules extends Tolerances {
  minCoverage: number;
  /** Makes an inconclusive check fail. */
  strict?: boolean;
}

/** The p-values of a comparison, corrected for the other tests of the check. */
export interface Adjusted {
  p: number | null;
  drop: number | null;
  silence: number | null;
  tests: number;
}

export interface BaselineRow extends Change {
  system: string;
  metric: string;
  /** Holm's correction of `p`, within the metric. */
  p_adjusted: number | null;
  /** Holm's correction of `p_drop`, over all the metrics and systems. This decides whether a drop is significant. */
  p_drop_adjusted: number | null;
  /** In the metric's units. */
  tolerance: number;
  /** The pairs of turns that have a value in both runs, and `turns` in either. */
  paired: number;
  turns: number;
  paired_by: Join | null;
  outcome: 'passed' | 'failed' | 'inconclusive';
  /** False if the row fails the run: it has failed, or is inconclusive under `strict`. */
  passed: boolean;
  /** Why it did not simply pass. */
  reason?: string;
  /** For an inconclusive row, how many dialogs would find a drop of this size four times in five. */
  dialogs_needed?: number;
  /** The turns that fell most, became wrong, or have no value any more. */
  fell?: CitedTurn[];
  /** For a metric that marks faults. */
  faults?: Faults;
}

/** One reason not to pass. */
interface Finding {
  reason: string;
  /** It may be chance. */
  isOpen?: boolean;
  turns?: readonly Turn[];
  dialogsNeeded?: number;
}

export function decide(comparison: Comparison, adjusted: Adjusted, rules: DecisionRules): BaselineRow {
  const { system, now, before, pairing, valued, change, faults } = comparison;
  const allowed = allowanceFor(now.scored.id, change.baseline ?? 0, faults !== undefined, rules);
  const all = [
    newFaults(comparison, adjusted, allowed),
    lostValues(comparison, adjusted, rules.minCoverage),
    now.scored.id === failed.id ? undefined : drop(comparison, adjusted, allowed),
  ].filter((finding) => finding !== undefined);
  const certain = all.filter(({ isOpen }) => !isOpen);
  const outcome = certain.length > 0 ? 'failed' : all.length > 0 ? 'inconclusive' : 'passed';
  const findings = certain.length > 0 ? certain : all;
  const fell = findings.find(({ turns }) => turns)?.turns;
  return {
    system: system.system,
    metric: now.scored.id,
    ...change,
    p_adjusted: adjusted.p,
    p_drop_adjusted: adjusted.drop,
    tolerance: allowed.drop,
    paired: valued.both,
    turns: valued.either,
    paired_by: pairing.by,
    outcome,
    passed: outcome === 'passed' || (outcome === 'inconclusive' && !rules.strict),
    reason: findings.map(({ reason }) => reason).join('; ') || undefined,
    dialogs_needed: findings.find(({ dialogsNeeded }) => dialogsNeeded)?.dialogsNeeded,
    fell: (fell && toCite(fell))?.map((turn) => {
      const old = system.counterpartOf.get(turn);
      return cite({ turn, scored: now.scored }, old && { turn: old, scored: before.scored });
    }),
    faults,
  };
}

function newFaults({ now, system, faults, events }: Comparison, p: Adjusted, allowed: Allowance): Finding | undefined {
  const turns = system.now.length;
  if (!faults || faults.new / turns <= allowed.faults) return undefined;
  const count = `${faults.new} of ${turns} turns ${faults.new === 1 ? 'is a new fault' : 'are new faults'}`;
  const reason = count + (allowed.faults > 0 ? allowed.clause : '');
  if (now.scored.id !== failed.id || !events) return { reason };
  const hasRisen = shifted(events, p.drop, 0, '') !== undefined;
  return hasRisen ? { reason: `${reason}, against only ${events.better} of the baseline's that are gone` } : undefined;
}

function lostValues(comparison: Comparison, p: Adjusted, minCoverage: number): Finding | undefined {
  const { system, now, before, pairing, change, silence, valued } = comparison;
  if (
    system.working.length > 0 &&
    system.now.every(({ index }) => now.scored.columns.reasons.get(index) === 'not_scored')
  )
    return { reason: 'the baseline has this metric, but this run has lost it (--metrics leaves one out)' };
  const { reason, turns } = lostSince(now.scored, before.scored, system, minCoverage);
  if (reason) return { reason, turns };
  if (change.delta === null && change.baseline !== null && (silence || pairing.a.length > 0))
    return { reason: 'the metric has no value any more', turns: silence?.worse };
  if (!silence) return undefined;
  const what = `${silence.worse.length} of ${valued.either} turns have no value any more, and ${silence.better} gained one`;
  return shifted(silence, p.silence, Math.max(SHARE.silent, 1 - minCoverage), what);
}

function shifted({ share, worse }: Shift, p: number | null, allowed: number, what: string): Finding | undefined {
  if (share <= allowed + ROUNDING) return undefined;
  if (p !== null && p < SIGNIFICANCE) return { reason: what, turns: worse };
  const reason = `${what}, but the suite is too small to rule out chance`;
  return share >= SHARE.large ? { reason, turns: worse, isOpen: true } : undefined;
}

function drop(comparison: Comparison, p: Adjusted, allowed: Allowance): Finding | undefined {
  const { now, before, pairing, better, change, events, faults } = comparison;
  if (events) {
    const what = `${events.worse.length} of the turns became wrong, and ${events.better} became right${allowed.clause}`;
    const { metric } = now.scored;
    const isMany = events.worse.length >= MANY.atLeast + MANY.forEachBetter * events.better;
    return shifted(events, metric.kind === 'sums' && metric.isSeldomWrong && isMany ? 0 : p.drop, allowed.drop, what);
  }
  // New faults are the cause of any drop, and are listed already.
  if (faults && faults.new / comparison.system.now.length > allowed.faults) return undefined;
  const [size, baseline] = [-better * (change.delta ?? 0), change.baseline ?? 0];
  if (size <= allowed.drop + ROUNDING * Math.abs(baseline)) return undefined;
  const worse = `worse than the baseline by ${+size.toPrecision(4)}`;
  const turns = (): Turn[] => fallenTurns(now.scored, before.scored, pairing, better);
  if (p.drop !== null && p.drop < SIGNIFICANCE) return { reason: worse + allowed.clause, turns: turns() };

  const effect = change.p_drop === null ? EFFECT.untested : effectBehind(change.p_drop, change.dialogs);
  if (effect < EFFECT.large || !isLargeDrop(size, baseline, [now, before])) return undefined;
  const dialogsNeeded = Math.max(change.dialogs + 1, unitsNeeded(effect, SIGNIFICANCE / Math.max(1, p.tests)));
  const reason = `${worse}, but the suite is too small to rule out chance: it has ${change.dialogs} of the ${dialogsNeeded} dialogs that would decide it`;
  return { reason, turns: turns(), isOpen: true, dialogsNeeded };
}

/** Compares one metric of one system with the baseline, and decides whether it passes. */
import { hasStatistics } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { SIGNIFICANCE } from '../../stats/holm.js';
import { effectBehind, unitsNeeded } from '../../stats/student.js';
import { withStatisticsOnBothSides } from '../significance/paired-test.js';
import type { Join, Pairing } from '../significance/pairing.js';
import type { FallenTurn } from './cited-turn.js';
import type { Counterparts } from './counterparts.js';
import { shortfall } from './coverage.js';
import { type Faults, faultsOf } from './faults.js';
import { type Change, changeOf, fallenTurns, isLargeDrop, type ScoredTurns } from './regression.js';

/** Devices and batches differ by about this share of a value, sometimes all in one direction. */
const ROUNDING = 1e-6;
/** In standard deviations of the paired differences: the least that a large drop is, and what an untestable one is taken for. */
const EFFECT = { large: 0.35, untested: 2 };

export interface DecisionRules {
  /** By metric; under `undefined`, for all the others. */
  tolerances: ReadonlyMap<string | undefined, number>;
  /** By metric, the drop that is let through where `tolerances` has none. These let no fault through. */
  presetTolerances?: Readonly<Record<string, number>>;
  minCoverage: number;
  /** Makes an inconclusive check fail. */
  strict?: boolean;
}

export interface BaselineRow extends Change {
  system: string;
  metric: string;
  /** Holm's correction of `p`, within the metric. */
  p_adjusted: number | null;
  /** Holm's correction of `p_drop`, over all the metrics and systems. This decides whether a drop is significant. */
  p_drop_adjusted: number | null;
  tolerance: number;
  /** How many of `turns` have a counterpart, and a value on both sides. */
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
  /** For a drop, the turns that fell most. */
  fell?: FallenTurn[];
  /** For a metric that marks faults. */
  faults?: Faults;
}

/** One metric of one system in both runs, measured and not yet judged. */
export interface Comparison {
  system: Counterparts;
  now: ScoredTurns;
  before: ScoredTurns;
  /** The pairs that have a value on both sides. */
  pairing: Pairing;
  better: number;
  change: Change;
  pAdjusted?: number | null;
}

export function compareSystem(
  ofNow: ScoredMetric,
  ofBefore: ScoredMetric,
  system: Counterparts,
  seed: number,
): Comparison {
  const now = { scored: ofNow, turns: system.now.filter((turn) => hasStatistics(ofNow, turn)) };
  const before = { scored: ofBefore, turns: system.before.filter((turn) => hasStatistics(ofBefore, turn)) };
  const pairing = withStatisticsOnBothSides(system.pairing, ofNow, ofBefore);
  const better = ofNow.metric.direction(ofNow.options) === 'higher' ? 1 : -1;
  return { system, now, before, pairing, better, change: changeOf(now, before, pairing, better, seed) };
}

/** `pDrop` is corrected over all the `tests` of the check. */
export function decide(
  comparison: Comparison,
  pDrop: number | null,
  tests: number,
  settings: DecisionRules,
): BaselineRow {
  const { system, now, before, pairing, better, change } = comparison;
  const { id } = now.scored;
  const faults = faultsOf(now.scored, before.scored, system);
  const general = settings.tolerances.get(undefined);
  // A general tolerance of 1 or more is in the units of some other metric. As a share, it would let every fault through.
  const given = settings.tolerances.get(id) ?? (faults && general !== undefined && general >= 1 ? undefined : general);
  const tolerance = given ?? settings.presetTolerances?.[id] ?? 0;
  const drop = -better * (change.delta ?? 0);
  const baseline = change.baseline ?? 0;
  const exceeds = drop > tolerance + ROUNDING * Math.abs(baseline);
  const regressed = exceeds && pDrop !== null && pDrop < SIGNIFICANCE;
  const turns = turnsToCover(comparison);
  const hasNewFaults = faults !== undefined && faults.new / system.now.length > (given ?? 0);

  const worse = `worse than the baseline by ${+drop.toPrecision(4)}`;
  const allowed = given ? `, and --tolerance is ${given}` : '';
  const byPreset = given === undefined && tolerance > 0 ? `, and the preset allows ${tolerance}` : '';
  const problems = [
    hasNewFaults &&
      `${faults.new} of ${system.now.length} turns ${faults.new === 1 ? 'is a new fault' : 'are new faults'}${allowed}`,
    regressed && !hasNewFaults && worse + allowed + byPreset,
    lackOfEvidence(comparison, turns, settings.minCoverage),
  ].filter((problem) => typeof problem === 'string');
  const isOpen =
    problems.length === 0 && exceeds && effectOf(change) >= EFFECT.large && isLargeDrop(drop, baseline, [now, before]);
  const needed = isOpen ? dialogsNeeded(change, tests) : undefined;
  if (isOpen)
    problems.push(
      `${worse}, but the suite is too small to rule out chance: it has ${change.dialogs} of the ${needed} dialogs that would decide it`,
    );

  return {
    system: system.system,
    metric: id,
    ...change,
    p_adjusted: comparison.pAdjusted ?? null,
    p_drop_adjusted: pDrop,
    tolerance,
    paired: pairing.a.length,
    turns,
    paired_by: pairing.by,
    outcome: isOpen ? 'inconclusive' : problems.length > 0 ? 'failed' : 'passed',
    passed: problems.length === 0 || (isOpen && !settings.strict),
    reason: problems.join('; ') || undefined,
    dialogs_needed: needed,
    fell: regressed || isOpen ? fallenTurns(now.scored, before.scored, pairing, better) : undefined,
    faults,
  };
}

function effectOf({ p_drop: p, dialogs }: Change): number {
  return p === null ? EFFECT.untested : effectBehind(p, dialogs);
}

function dialogsNeeded(change: Change, tests: number): number {
  return Math.max(change.dialogs + 1, unitsNeeded(effectOf(change), SIGNIFICANCE / Math.max(1, tests)));
}

/** The larger side counts, so that leaving out hard turns does not pay. Of a sample's baseline, only its own turns do. */
function turnsToCover({ system, now, before }: Comparison): number {
  const earlier =
    system.sampledShare === undefined
      ? before.turns
      : system.pairing.b.filter((turn) => hasStatistics(before.scored, turn));
  const { metric, columns } = now.scored;
  const failures = system.now.filter(({ index }) => metric.isFailure?.(columns.reasons.get(index) ?? ''));
  return Math.max(now.turns.length + failures.length, earlier.length);
}

/** Why a comparison has too little to rest on, if it has. */
function lackOfEvidence(
  { system, now, pairing, change }: Comparison,
  turns: number,
  least: number,
): string | undefined {
  if (system.before.length === 0) return 'the baseline has no system of this name';
  if (system.now.length === 0)
    return 'this system is in the baseline, but missing from this run (--systems checks only some)';
  if (now.turns.length === 0)
    return 'the baseline has this metric, but this run has lost it (--metrics leaves one out)';
  if (change.delta === null) return 'the metric is undefined on the turns to compare';
  const share = system.sampledShare ?? 1;
  if (share < least)
    return `the input has only ${Math.floor(100 * share)}% as many turns as the baseline, and --min-coverage is ${+(100 * least).toFixed(6)}%`;
  const thin = shortfall(pairing.a.length, turns, least, 'paired with the baseline');
  const remedy = thin && remedyForUnpaired(system);
  return remedy ? `${thin}; ${remedy}` : thin;
}

/** Gives nothing where all turns are paired, and only values are lacking. */
function remedyForUnpaired({ now, before, pairing, sampledShare }: Counterparts): string | undefined {
  const [added, lost] = [now.length - pairing.a.length, before.length - pairing.a.length];
  if (added > 0 && lost > 0)
    return 'give rows an id that is the same in every run, or use --pair-by order if both have the same rows';
  if (added > 0) return `the baseline lacks ${added} of this run's turns, so save a new baseline`;
  if (lost > 0 && sampledShare === undefined)
    return `this run lacks ${lost} of the baseline's turns: put them back, or save a new baseline`;
  return undefined;
}

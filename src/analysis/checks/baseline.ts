import { InputError } from '../../errors.js';
import type { Turn } from '../../hierarchy/levels.js';
import { groupBy } from '../../hierarchy/units.js';
import { hasStatistics, pool } from '../../scoring/pool.js';
import type { Run, ScoredMetric } from '../../scoring/run.js';
import { signatureDifferences } from '../../scoring/signature.js';
import { holm, SIGNIFICANCE } from '../../stats/holm.js';
import { shortfall } from './coverage.js';
import { withStatisticsOnBothSides } from '../significance/paired-test.js';
import { type Join, type PairBy, Pairer, type Pairing } from '../significance/pairing.js';
import { type Change, changeOf, type FallenTurn, fallenTurns, FEWEST_DIALOGS, type Side } from './regression.js';

/** Devices and batches differ by about this share of a value, sometimes all in one direction. */
const ROUNDING = 1e-6;

export interface BaselineSettings {
  /** By metric; under `undefined`, for all the others. */
  tolerances: ReadonlyMap<string | undefined, number>;
  minCoverage: number;
  pairBy: PairBy;
  ignoreSignatures: boolean;
  seed: number;
}

export interface BaselineRow extends Change {
  system: string;
  metric: string;
  /** Holm's, within the metric. */
  p_adjusted: number | null;
  tolerance: number;
  /** How many of `turns` have a counterpart, and a value on both sides. */
  paired: number;
  turns: number;
  paired_by: Join | null;
  passed: boolean;
  reason?: string;
  /** For a regression, the turns that fell most. */
  fell?: FallenTurn[];
}

export interface BaselineResult {
  passed: boolean;
  /** Why it failed, where no row says. */
  reason?: string;
  rows: BaselineRow[];
  notes: string[];
}

interface Counterparts {
  system: string;
  now: readonly Turn[];
  before: readonly Turn[];
  pairing: Pairing;
}

/** Looks for regressions in every metric that has a direction and is in both runs. */
export function checkBaseline(run: Run, baseline: Run, settings: BaselineSettings): BaselineResult {
  const notes: string[] = [];
  const metrics = sharedMetrics(run, baseline, settings, notes);
  const systems = counterpartsOf(run, baseline, settings.pairBy, notes);
  const rows = metrics.flatMap(([now, before]) => {
    const checked = systems.filter((system) => {
      const blind = system.before.length > 0 && pool(before, system.before).value === null;
      if (blind) notes.push(`${now.id} of ${system.system} is undefined in the baseline, and is not checked`);
      return !blind;
    });
    return checkMetric(now, before, checked, settings, run.sample !== undefined);
  });
  for (const [system, weak] of groupBy(rows, (row) => (row.passed && row.detectable === null ? row.system : null))) {
    if (system === null) continue;
    notes.push(
      `no drop in ${weak.map(({ metric }) => metric).join(', ')} of ${system} could have been significant: a test needs ${FEWEST_DIALOGS} dialogs or more; use --gate for a small suite`,
    );
  }
  if (rows.length > 0) return { passed: rows.every(({ passed }) => passed), rows, notes };
  const reason = 'nothing was checked: the run and the baseline share no metric that has a direction and a value';
  return { passed: false, reason, rows, notes };
}

function sharedMetrics(
  run: Run,
  baseline: Run,
  { ignoreSignatures, tolerances }: BaselineSettings,
  notes: string[],
): [ScoredMetric, ScoredMetric][] {
  const isDirected = ({ metric, options }: ScoredMetric): boolean => metric.direction(options) !== 'none';
  const shared = run.metrics.flatMap((now): [ScoredMetric, ScoredMetric][] => {
    const before = baseline.metrics.find(({ id }) => id === now.id);
    if (!before) return [];
    // The direction of a rating or a number from the input is an option, which need only be stated for the baseline.
    return [[!isDirected(now) && isDirected(before) ? { ...now, options: before.options } : now, before]];
  });
  for (const [now, before] of shared) {
    const differences = signatureDifferences(now.signature, before.signature).join('; ');
    if (!differences) continue;
    const problem = `${now.id} has another signature in this run than in the baseline (${differences})`;
    if (!ignoreSignatures) throw new InputError(`${problem}; score both alike, or pass --ignore-signatures`);
    notes.push(problem);
  }
  for (const [where, { metrics }] of Object.entries({ 'this run': run, 'the baseline': baseline })) {
    const alone = metrics.filter((scored) => isDirected(scored) && !shared.flat().includes(scored));
    if (alone.length > 0) notes.push(`only in ${where}, and so not checked: ${alone.map(({ id }) => id).join(', ')}`);
  }
  const directed = shared.filter(([now]) => isDirected(now));
  for (const id of tolerances.keys()) {
    if (id === undefined || directed.some(([now]) => now.id === id)) continue;
    throw new InputError(`--tolerance names ${id}, which has no direction or is not in both this run and the baseline`);
  }
  return directed;
}

function counterpartsOf(run: Run, baseline: Run, pairBy: PairBy, notes: string[]): Counterparts[] {
  const [current, earlier] = [run, baseline].map(({ corpus }) =>
    groupBy(corpus.turns, (turn) => turn.dialog.agent.system.name),
  );
  const only = current.size === 1 && earlier.size === 1 ? baseline.corpus.turns : undefined;
  const gone = only ? [] : [...earlier.keys()].filter((system) => !current.has(system));
  if (gone.length > 0) notes.push(`systems only in the baseline, and so not checked: ${gone.join(', ')}`);
  const pairer = new Pairer(pairBy);
  return Array.from(current, ([system, now]) => {
    const before = only ?? earlier.get(system) ?? [];
    const pairing = pairer.pair(now, before);
    if (pairing.clash) notes.push(`ids of ${system} are not used: in the baseline they stand for other references`);
    return { system, now, before, pairing };
  });
}

function checkMetric(
  now: ScoredMetric,
  before: ScoredMetric,
  systems: readonly Counterparts[],
  { tolerances, minCoverage, seed }: BaselineSettings,
  sampled: boolean,
): BaselineRow[] {
  const tolerance = tolerances.get(now.id) ?? tolerances.get(undefined) ?? 0;
  const better = now.metric.direction(now.options) === 'higher' ? 1 : -1;
  const measured = systems.map((system) => {
    const sides = [withStatistics(now, system.now), withStatistics(before, system.before)];
    const pairing = withStatisticsOnBothSides(system.pairing, now, before);
    // The larger side counts, so that leaving out hard turns does not pay. A sample leaves them out by chance.
    const turns = Math.max(sides[0].turns.length, sampled ? 0 : sides[1].turns.length);
    return { system, pairing, turns, change: changeOf(sides[0], sides[1], pairing, seed) };
  });
  const adjusted = holm(measured.map(({ change }) => change.p));

  return measured.map(({ system, pairing, turns, change }, place) => {
    const [p, paired] = [adjusted[place], pairing.a.length];
    const drop = -better * (change.delta ?? 0);
    const regressed = p !== null && p < SIGNIFICANCE && drop > tolerance + ROUNDING * Math.abs(change.baseline ?? 0);
    const problems = [
      regressed && `worse than the baseline by ${+drop.toPrecision(4)}, and --tolerance is ${tolerance}`,
      unfounded(system, change, paired, turns, minCoverage),
    ].filter((problem) => typeof problem === 'string');
    return {
      system: system.system,
      metric: now.id,
      ...change,
      p_adjusted: p,
      tolerance,
      paired,
      turns,
      paired_by: pairing.by,
      passed: problems.length === 0,
      reason: problems.join('; ') || undefined,
      fell: regressed ? fallenTurns(now, before, pairing, better) : undefined,
    };
  });
}

/** Why a comparison has too little to rest on, if it has. */
function unfounded(
  system: Counterparts,
  change: Change,
  paired: number,
  turns: number,
  least: number,
): string | undefined {
  if (system.before.length === 0) return 'the baseline has no system of this name';
  if (change.delta === null) return 'the metric is undefined on the turns to compare';
  const thin = shortfall(paired, turns, least, 'paired with the baseline');
  const lacksKeys = system.pairing.a.length < Math.min(system.now.length, system.before.length) / 2;
  return thin && lacksKeys ? `${thin}; give rows an id, or use --pair-by order if both have the same rows` : thin;
}

function withStatistics(scored: ScoredMetric, turns: readonly Turn[]): Side {
  return { scored, turns: turns.filter((turn) => hasStatistics(scored, turn)) };
}

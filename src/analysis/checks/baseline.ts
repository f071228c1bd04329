import { InputError } from '../../errors.js';
import { groupBy } from '../../hierarchy/units.js';
import { failed } from '../../metrics/chatbot/failed.js';
import type { ModelAccess } from '../../metrics/metric.js';
import { pool } from '../../scoring/pool.js';
import { emptyScored, record, type Run, type ScoredMetric } from '../../scoring/run.js';
import { signatureDifferences } from '../../scoring/signature.js';
import { holm } from '../../stats/holm.js';
import type { PairBy } from '../significance/pairing.js';
import { type Account, accountOf } from './accounting.js';
import { checkCleanedAlike } from './cleaning.js';
import { compareSystem, type Comparison } from './comparison.js';
import { counterpartsOf } from './counterparts.js';
import { type Adjusted, type BaselineRow, decide, type DecisionRules } from './decision.js';
import { type ToolChange, toolChangesOf } from './tool-changes.js';

export interface BaselineSettings extends DecisionRules {
  pairBy: PairBy;
  ignoreSignatures?: boolean;
  seed: number;
  /** The systems to check; by default all that either run has. */
  systems?: readonly string[];
  /** The metrics that were asked for. One of these that the baseline has and the run does not is lost. */
  expected: readonly string[];
}

export interface BaselineResult {
  passed: boolean;
  /** Why it failed, where no row says. */
  reason?: string;
  /** Set where `accept` let a check pass that had failed. */
  accepted?: true;
  /** How to take on what made it fail. */
  remedy?: string;
  /** For each system, what became of its turns. */
  turns: Account[];
  rows: BaselineRow[];
  /** The turns that call other tools than before. They fail no check. */
  tool_changes: ToolChange[];
  notes: string[];
}

const isDirected = ({ metric, options }: ScoredMetric): boolean => metric.direction(options) !== 'none';

/** Looks for lost turns, and for regressions and new faults in every metric that has a direction. Both runs have to hold `failed`. */
export async function checkBaseline(
  run: Run,
  baseline: Run,
  settings: BaselineSettings,
  models: ModelAccess,
): Promise<BaselineResult> {
  const notes: string[] = [];
  checkCleanedAlike(run, baseline, notes, settings.ignoreSignatures);
  const metrics = checkedMetrics(run, baseline, settings, notes);
  const systems = counterpartsOf(run, baseline, settings.systems, settings.pairBy);
  const turns = systems.map((system) => accountOf(system, run, baseline, settings.minCoverage));
  for (const { system } of systems.filter(({ pairing }) => pairing.clash))
    notes.push(`ids of ${system} are not used: in the baseline they stand for other references`);

  const comparisons: Comparison[] = [];
  for (const [now, before] of metrics) {
    for (const system of systems.filter((each) => each.now.length > 0 && each.before.length > 0)) {
      if (!now.metric.isFault && pool(before, system.before).value === null)
        notes.push(`${now.id} of ${system.system} is undefined in the baseline, and is not checked`);
      else comparisons.push(await compareSystem(now, before, system, settings.seed, models));
    }
  }
  const adjusted = adjust(comparisons);
  const rows = comparisons.map((comparison) => decide(comparison, adjusted.get(comparison)!, settings));
  notes.push(
    ...turns.flatMap(notesOnTurns),
    ...rows.flatMap((row, place) => notesOnFaults(row, comparisons[place])),
    ...rows.flatMap(notesOnFlaky),
  );
  const found = { turns, rows, tool_changes: systems.flatMap(toolChangesOf), notes };

  const checksOthers = rows.some(({ metric }) => metric !== failed.id) || settings.expected.includes(failed.id);
  const passed = [...turns, ...rows].every((check) => check.passed);
  if (checksOthers || !baseline.metrics.some((scored) => scored.id !== failed.id && isDirected(scored))) {
    if (!checksOthers)
      notes.push('only failed turns are checked: add a metric that has a direction to find worse replies');
    return { passed, ...found };
  }
  const reason =
    'nothing was checked but failed turns: the run and the baseline share no other metric that has a direction and a value';
  return { passed: false, reason, ...found };
}

/** Corrects all the tests together. Failed turns are apart, so that more metrics do not hide a rise in their rate. */
function adjust(comparisons: readonly Comparison[]): Map<Comparison, Adjusted> {
  const adjusted = new Map<Comparison, Adjusted>();
  for (const family of groupBy(comparisons, ({ now }) => now.scored.id === failed.id).values()) {
    const ps = holm(family.flatMap(({ change, silence }) => [change.p_drop, silence?.p ?? null]));
    const tests = ps.filter((p) => p !== null).length;
    family.forEach((each, at) => adjusted.set(each, { p: null, drop: ps[2 * at], silence: ps[2 * at + 1], tests }));
  }
  for (const ofMetric of groupBy(comparisons, ({ now }) => now.scored.id).values())
    holm(ofMetric.map(({ change }) => change.p)).forEach((p, at) => (adjusted.get(ofMetric[at])!.p = p));
  return adjusted;
}

function notesOnTurns({ system, added, missing, unread, passed, paired }: Account): string[] {
  const lost = Math.max(missing, unread);
  return [
    ...(added > 0 && paired > 0
      ? [`${added} of the turns of ${system} are new, and are checked for faults and gates alone`]
      : []),
    ...(lost > 0 && passed ? [`--min-coverage lets ${lost} missing or unreadable turns of ${system} through`] : []),
  ];
}

function notesOnFaults({ faults, passed, metric, system }: BaselineRow, { events }: Comparison): string[] {
  if (!faults?.new || !passed) return [];
  if (metric !== failed.id || !events)
    return [`--tolerance lets ${faults.new} new faults in ${metric} of ${system} through`];
  return [
    `${events.worse.length} of the calls of ${system} newly fail and ${events.better} no longer do, which is let through as chance`,
  ];
}

function notesOnFlaky({ faults, metric, system }: BaselineRow): string[] {
  if (!faults?.flaky) return [];
  return [
    `${faults.flaky} of the faults in ${metric} of ${system} are flaky, not new: some repeats of the baseline have them too`,
  ];
}

/** The metrics to check, as they are in the new run and in the baseline. One that was lost has no value for any turn. */
function checkedMetrics(
  run: Run,
  baseline: Run,
  settings: BaselineSettings,
  notes: string[],
): [ScoredMetric, ScoredMetric][] {
  const isIn = ({ metrics }: Run, { id }: ScoredMetric): boolean => metrics.some((scored) => scored.id === id);
  const lost = baseline.metrics
    .filter((before) => settings.expected.includes(before.id) && !isIn(run, before))
    .map((before) => {
      const nothing = emptyScored(before, run.corpus.turns.length);
      for (const { index } of run.corpus.turns) record(nothing, index, 'not_scored');
      return nothing;
    });
  const asked = { ...run, metrics: [...run.metrics, ...lost] };
  const shared = sharedMetrics(asked, baseline, notes, settings.ignoreSignatures);
  const checked = shared.filter(([now]) => isDirected(now));

  const unchecked = {
    'only in this run': asked.metrics.filter((scored) => isDirected(scored) && !isIn(baseline, scored)),
    'only in the baseline': baseline.metrics.filter((scored) => isDirected(scored) && !isIn(asked, scored)),
    // The ids with a dot are the user's own, which have a direction only once the user states it.
    'given no direction': shared.map(([now]) => now).filter((scored) => scored.id.includes('.') && !isDirected(scored)),
  };
  for (const [why, metrics] of Object.entries(unchecked)) {
    if (metrics.length > 0) notes.push(`${why}, and so not checked: ${metrics.map(({ id }) => id).join(', ')}`);
  }
  for (const id of settings.tolerances.keys()) {
    if (id === undefined || checked.some(([now]) => now.id === id)) continue;
    throw new InputError(`--tolerance names ${id}, which has no direction or is not in both this run and the baseline`);
  }
  return checked;
}

/** The metrics that both runs have, as they are in the new run and in the baseline. */
function sharedMetrics(
  run: Run,
  baseline: Run,
  notes: string[],
  ignoreSignatures = false,
): [ScoredMetric, ScoredMetric][] {
  return run.metrics.flatMap((now): [ScoredMetric, ScoredMetric][] => {
    const before = baseline.metrics.find(({ id }) => id === now.id);
    if (!before) return [];
    const differences = signatureDifferences(now.signature, before.signature).join('; ');
    const problem = `${now.id} has another signature in this run than in the baseline (${differences})`;
    if (differences && !ignoreSignatures)
      throw new InputError(`${problem}; score both alike, or pass --ignore-signatures`);
    if (differences) notes.push(problem);
    // The direction of a rating or a number from the input is an option, which need only be stated for the baseline.
    return [[!isDirected(now) && isDirected(before) ? { ...now, options: before.options } : now, before]];
  });
}

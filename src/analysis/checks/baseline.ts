import { InputError } from '../../errors.js';
import { failed } from '../../metrics/chatbot/failed.js';
import { pool } from '../../scoring/pool.js';
import { emptyScored, record, type Run, type ScoredMetric } from '../../scoring/run.js';
import { holm } from '../../stats/holm.js';
import type { PairBy } from '../significance/pairing.js';
import { checkCleanedAlike } from './cleaning.js';
import { counterpartsOf, isDirected, sharedMetrics } from './counterparts.js';
import { type BaselineRow, compareSystem, decide, type DecisionRules } from './decision.js';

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
  rows: BaselineRow[];
  notes: string[];
}

/** Looks for regressions and new faults in every metric that has a direction. Both runs have to hold `failed`. */
export function checkBaseline(run: Run, baseline: Run, settings: BaselineSettings): BaselineResult {
  const notes: string[] = [];
  checkCleanedAlike(run, baseline, settings.ignoreSignatures, notes);
  const metrics = checkedMetrics(run, baseline, settings, notes);
  const systems = counterpartsOf(run, baseline, settings.systems, settings.pairBy, notes);
  const comparisons = metrics.flatMap(([now, before]) => {
    const own = systems.flatMap((system) => {
      const isBlind = system.before.length > 0 && pool(before, system.before).value === null;
      if (isBlind) notes.push(`${now.id} of ${system.system} is undefined in the baseline, and is not checked`);
      return isBlind ? [] : [compareSystem(now, before, system, settings.seed)];
    });
    return holm(own.map(({ change }) => change.p)).map((pAdjusted, place) => ({ ...own[place], pAdjusted }));
  });
  const adjusted = holm(comparisons.map(({ change }) => change.p_drop));
  const tests = adjusted.filter((p) => p !== null).length;
  const rows = comparisons.map((comparison, place) => decide(comparison, adjusted[place], tests, settings));
  for (const { faults, passed, metric, system } of rows) {
    if (faults?.new && passed)
      notes.push(`--tolerance lets ${faults.new} new faults in ${metric} of ${system} through`);
  }

  const checksOthers = rows.some(({ metric }) => metric !== failed.id) || settings.expected.includes(failed.id);
  if (checksOthers || !baseline.metrics.some((scored) => scored.id !== failed.id && isDirected(scored))) {
    if (!checksOthers)
      notes.push('only failed turns are checked: add a metric that has a direction to find worse replies');
    return { passed: rows.every(({ passed }) => passed), rows, notes };
  }
  const reason =
    'nothing was checked but failed turns: the run and the baseline share no other metric that has a direction and a value';
  return { passed: false, reason, rows, notes };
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
  const shared = sharedMetrics(asked, baseline, settings.ignoreSignatures, notes);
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

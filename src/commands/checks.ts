/** Gates and the check against a baseline, as `score` and `report` both ask for them. */
import { type CheckPlan, parseTolerance, runChecks, type Verdict } from '../analysis/checks/checks.js';
import { minCoverageOf } from '../analysis/checks/coverage.js';
import { parseGate } from '../analysis/checks/gate-syntax.js';
import { InputError } from '../errors.js';
import { findPreset } from '../metrics/presets.js';
import type { RunPlan } from '../scoring/plan.js';
import type { Run } from '../scoring/run.js';
import { openRun } from '../scoring/saved/open.js';
import { type MetricChoice, selectMetrics } from '../scoring/selection.js';
import type { Settings } from './options/settings.js';

type Checks = Omit<CheckPlan, 'expected'>;

/** Does all that can fail before any scoring. The baseline is read whole, so the new run may be saved in its place. */
export async function planChecks(settings: Settings<'score' | 'report'>): Promise<Checks> {
  const { gate = [], tolerance = [], baseline } = settings;
  if (tolerance.length > 0 && baseline === undefined) throw new InputError('--tolerance needs --baseline RUN');
  return {
    ...settings,
    gates: gate.map(parseGate),
    tolerances: new Map(tolerance.map(parseTolerance)),
    minCoverage: minCoverageOf(settings.minCoverage),
    baseline: baseline === undefined ? undefined : await openRun(baseline),
  };
}

/** Where the user chose no metrics, those of the baseline are scored, under its preset. */
export function likeBaseline(choice: MetricChoice, baseline: Run | undefined): MetricChoice {
  if (!baseline || choice.metrics || choice.preset !== undefined) return choice;
  return { ...choice, implied: baseline.metrics.map(({ id }) => id), preset: baseline.preset };
}

export function verdictOn(run: Run, checks: Checks, { choice, scoring }: RunPlan): Promise<Verdict> {
  const expected = selectMetrics(choice, run.metrics).map(({ metric }) => metric.id);
  const preset = choice.preset ?? run.preset ?? checks.baseline?.preset;
  const presetTolerances = preset === undefined ? undefined : findPreset(preset).tolerances;
  return runChecks({ ...checks, expected, presetTolerances }, run, scoring);
}

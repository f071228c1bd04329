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
import { seedOf } from './options/plan.js';
import type { Settings } from './options/settings.js';
import type { RunOptions } from './options/types.js';

export interface CheckOptions {
  /** The systems to score and check, as a list or joined by commas. The baseline's other systems may then be missing. */
  systems?: string | readonly string[];
  /** Bounds, such as `bertscore>=0.85`, `max(repetition)<=0.5` or `v2:p05(length)>3`. */
  gate?: string | readonly string[];
  /** The folder of a saved run to check for regressions from. */
  baseline?: string;
  /** The drop, in the metric's own units, or the share of new faults that is let through: a number for all metrics, or `METRIC=NUMBER`. */
  tolerance?: number | string | readonly (number | string)[];
  /** Makes a baseline check fail if it is inconclusive. */
  strict?: boolean;
  /** The least share of turns that a check may rest on; 0.9 by default. */
  minCoverage?: number | string;
  /** `order` pairs turns by row number where ids and texts cannot. */
  pairBy?: 'auto' | 'order';
}

type Checks = Omit<CheckPlan, 'expected'>;

/** Does all that can fail before any scoring. The baseline is read whole, so the new run may be saved in its place. */
export async function planChecks(settings: Settings<RunOptions & CheckOptions & { by?: string }>): Promise<Checks> {
  const {
    gate = [],
    tolerance = [],
    baseline,
    by,
    pairBy = 'auto',
    ignoreSignatures = false,
    strict = false,
    systems,
  } = settings;
  if (tolerance.length > 0 && baseline === undefined) throw new InputError('--tolerance needs --baseline RUN');
  return {
    gates: gate.map(parseGate),
    tolerances: new Map(tolerance.map(String).map(parseTolerance)),
    minCoverage: minCoverageOf(settings.minCoverage),
    pairBy,
    ignoreSignatures,
    strict,
    systems,
    seed: seedOf(settings),
    by,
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

/** Gates and the check against a baseline, as `score` and `report` both ask for them. */
import { minCoverageOf } from '../analysis/checks/accounting.js';
import { type CheckPlan, runChecks } from '../analysis/checks/checks.js';
import { parseGate } from '../analysis/checks/gate-syntax.js';
import { parseTolerance } from '../analysis/checks/tolerance.js';
import { InputError } from '../errors.js';
import { findPreset } from '../metrics/presets.js';
import { findMetric } from '../metrics/registry.js';
import type { Observer } from '../observer.js';
import type { Input } from '../readers/read.js';
import { splitInput } from '../scoring/load.js';
import type { RunPlan } from '../scoring/plan.js';
import type { Run } from '../scoring/run.js';
import { openRun } from '../scoring/saved/open.js';
import { type MetricChoice, selectMetrics } from '../scoring/selection.js';
import { Masker, textsOf } from '../text/masking.js';
import type { Settings } from './options/settings.js';
import { identityOf } from './outputs.js';

type Checks = Omit<CheckPlan, 'expected'>;

/** Does all that can fail before any scoring. The baseline is read whole, so the new run may be saved in its place. */
export async function planChecks(input: Input, settings: Settings<'score' | 'report'>): Promise<Checks> {
  const { gate = [], tolerance = [], baseline } = settings;
  if (tolerance.length > 0 && baseline === undefined) throw new InputError('--tolerance needs --baseline RUN');
  if (baseline !== undefined && splitInput(input).folders.map(identityOf).includes(identityOf(baseline))) {
    throw new InputError(
      `--baseline ${baseline} is also the run to check, so every check would pass (give the new input files, or save the new run in a folder of its own)`,
    );
  }
  return {
    ...settings,
    gates: gate.map(parseGate),
    tolerances: new Map(tolerance.map(parseTolerance)),
    minCoverage: minCoverageOf(settings.minCoverage),
    baseline: baseline === undefined ? undefined : await openRun(baseline),
  };
}

/**
 * Where the user chose no metrics, those of the baseline are scored, under its preset. So are the checks that the
 * preset has gained since, or that the baseline's input could not support, as far as they need no model.
 */
export function likeBaseline(choice: MetricChoice, baseline: Run | undefined): MetricChoice {
  if (!baseline || choice.metrics || choice.preset !== undefined) return choice;
  const { preset, metrics } = baseline;
  const checked = Object.keys((preset !== undefined && findPreset(preset).tolerances) || {});
  const gained = checked.filter((id) => !findMetric(id).models);
  return { ...choice, implied: [...metrics.map(({ id }) => id), ...gained], preset };
}

export function verdictOn(
  run: Run,
  checks: Checks,
  { choice, scoring }: RunPlan,
  observer: Observer,
): ReturnType<typeof runChecks> {
  const expected = selectMetrics(choice, run.metrics).map(({ metric }) => metric.id);
  const preset = choice.preset ?? run.preset ?? checks.baseline?.preset;
  const defaults = preset === undefined ? undefined : findPreset(preset);
  return runChecks({ ...checks, expected, defaults }, run, scoring, observer);
}

/** The result of a check ends up in build logs and pull requests. This masks it, knowing the secrets of both runs. */
export function maskerFor(run: Run, { baseline }: Checks): Masker {
  return new Masker().learn(textsOf(run.corpus.turns)).learn(textsOf(baseline?.corpus.turns ?? []));
}

import { InputError } from '../../errors.js';
import { findMetric } from '../../metrics/registry.js';
import type { Observer } from '../../observer.js';
import { DEFAULT_SEED } from '../../scoring/options.js';
import type { Run } from '../../scoring/run.js';
import { type BaselineResult, type BaselineSettings, checkBaseline } from './baseline.js';
import { minCoverageOf } from './coverage.js';
import { type Gate, parseGate } from './gate-syntax.js';
import { checkGates, type GateResult } from './gates.js';
import { type PairBy, pairByOf } from '../significance/pairing.js';

export interface CheckOptions {
  /** Such as `bertscore>=0.85`, `max(repetition)<=0.5` or `v2:p05(length)>3`. */
  gate?: string | readonly string[];
  /** The folder of a saved run. */
  baseline?: string;
  /** The drop that is let through, in the metric's own units: a number for all metrics, or `METRIC=NUMBER`. */
  tolerance?: number | string | readonly (number | string)[];
  /** The least share of turns that a check may rest on: 0.9 by default. */
  minCoverage?: number | string;
  pairBy?: PairBy;
  ignoreSignatures?: boolean;
  seed?: number;
  /** Gates then hold for every group. */
  by?: string;
}

export interface CheckPlan extends BaselineSettings {
  gates: Gate[];
  /** What the gates need. */
  metrics: string[];
  baseline?: Run;
  by?: string;
}

export interface Verdict {
  /** True also where nothing was asked. */
  passed: boolean;
  gates: GateResult[];
  baseline?: BaselineResult;
}

/** Does all that can fail before any scoring. The baseline is read whole, so the new run may be saved in its place. */
export async function planChecks(options: CheckOptions): Promise<CheckPlan> {
  const gates = [options.gate ?? []].flat().map(parseGate);
  const metrics = [...new Set(gates.map(({ metric }) => findMetric(metric).id))];
  const tolerances = new Map([options.tolerance ?? []].flat().map(parseTolerance));
  if (tolerances.size > 0 && options.baseline === undefined) throw new InputError('--tolerance needs --baseline RUN');
  return {
    gates,
    metrics,
    tolerances,
    minCoverage: minCoverageOf(options.minCoverage),
    pairBy: pairByOf(options.pairBy),
    ignoreSignatures: options.ignoreSignatures ?? false,
    seed: options.seed ?? DEFAULT_SEED,
    by: options.by,
    baseline: options.baseline === undefined ? undefined : await openBaseline(options.baseline),
  };
}

/** Gates hold for each group, and the baseline is checked on the whole run. */
export function runChecks(plan: CheckPlan, run: Run, grouped: Run, observer: Observer): Verdict {
  const gates = checkGates(plan.gates, grouped, plan.minCoverage, plan.by);
  const baseline = plan.baseline && checkBaseline(run, plan.baseline, plan);
  for (const note of baseline?.notes ?? []) observer.note(note);
  return { passed: gates.every(({ passed }) => passed) && baseline?.passed !== false, gates, baseline };
}

/** Arrow is loaded only if there is a baseline. */
async function openBaseline(folder: string): Promise<Run> {
  const { openRun } = await import('../../scoring/saved/open.js');
  return openRun(folder);
}

function parseTolerance(given: number | string): [string | undefined, number] {
  const parts = /^(?:(?<metric>.+)=)?\s*(?<amount>\d*\.?\d+(?:e[-+]?\d+)?)$/i.exec(String(given).trim())?.groups;
  if (!parts) {
    throw new InputError(
      `--tolerance must be a drop in the metric's units, like 0.01 or bertscore=0.01, not "${given}"`,
    );
  }
  return [parts.metric ? findMetric(parts.metric.trim()).id : undefined, Number(parts.amount)];
}

import { InputError } from '../../errors.js';
import type { Run } from '../../scoring/run.js';
import { withinGroups } from '../groups.js';
import { type BaselineResult, type BaselineSettings, checkBaseline } from './baseline.js';
import type { Gate } from './gate-syntax.js';
import { checkGates, type GateResult } from './gates.js';

export interface CheckPlan extends BaselineSettings {
  gates: Gate[];
  baseline?: Run;
  /** Gates hold for each value of this field. The baseline is checked on the whole run. */
  by?: string;
}

export interface Verdict {
  /** True also where nothing was asked. */
  passed: boolean;
  gates: GateResult[];
  baseline?: BaselineResult;
}

export function runChecks(plan: CheckPlan, run: Run): Verdict {
  const gates = checkGates(plan.gates, withinGroups(run, plan.by), plan.minCoverage, plan.by);
  const baseline = plan.baseline && checkBaseline(run, plan.baseline, plan);
  return { passed: gates.every(({ passed }) => passed) && baseline?.passed !== false, gates, baseline };
}

/** Reads one `--tolerance`. Without a metric, it is for all the others. */
export function parseTolerance(given: string): [metric: string | undefined, drop: number] {
  const parts = /^(?:(?<metric>.+)=)?\s*(?<amount>\d*\.?\d+(?:e[-+]?\d+)?)$/i.exec(given.trim())?.groups;
  if (!parts) {
    throw new InputError(
      `--tolerance must be a drop in the metric's units, like 0.01 or bertscore=0.01, not "${given}"`,
    );
  }
  return [parts.metric ? parts.metric.trim() : undefined, Number(parts.amount)];
}

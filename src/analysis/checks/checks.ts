import { InputError } from '../../errors.js';
import { failed } from '../../metrics/chatbot/failed.js';
import { UNOBSERVED } from '../../observer.js';
import { measure, type ScoringSettings } from '../../scoring/measure.js';
import type { Run } from '../../scoring/run.js';
import { selectMetrics } from '../../scoring/selection.js';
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

export async function runChecks(plan: CheckPlan, run: Run, scoring: ScoringSettings): Promise<Verdict> {
  const gates = checkGates(plan.gates, withinGroups(run, plan.by), plan.minCoverage, plan.by);
  const baseline =
    plan.baseline && checkBaseline(await withFailed(run, scoring), await withFailed(plan.baseline, scoring), plan);
  return { passed: gates.every(({ passed }) => passed) && baseline?.passed !== false, gates, baseline };
}

/** Every baseline check counts failed turns, whichever metrics the two runs were scored with. */
async function withFailed(run: Run, scoring: ScoringSettings): Promise<Run> {
  if (run.metrics.some(({ id }) => id === failed.id)) return run;
  const { metrics } = await measure(
    run.corpus,
    run.corpus.turns,
    selectMetrics({ metrics: [failed.id] }),
    scoring,
    UNOBSERVED,
  );
  return { ...run, metrics: [...run.metrics, ...metrics] };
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

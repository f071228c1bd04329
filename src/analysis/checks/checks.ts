import { failed } from '../../metrics/chatbot/failed.js';
import type { ModelAccess } from '../../metrics/metric.js';
import type { Observer } from '../../observer.js';
import type { ScoringSettings } from '../../scoring/measure.js';
import type { Run } from '../../scoring/run.js';
import { computeSignals } from '../../scoring/signals.js';
import { updateBaseline, withFailed } from '../../scoring/update.js';
import { withinGroups } from '../groups.js';
import { type BaselineResult, type BaselineSettings, checkBaseline } from './baseline.js';
import { failedTurns } from './counterparts.js';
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

/** The verdict, whose texts are not yet masked, and the baseline as it was compared. */
export async function runChecks(
  plan: CheckPlan,
  scored: Run,
  scoring: ScoringSettings,
  observer: Observer,
): Promise<{ verdict: Verdict; baseline?: Run }> {
  if (!plan.baseline && plan.gates.length === 0) return { verdict: { passed: true, gates: [] } };
  const run = await withFailed(scored, scoring);
  const judgesFailuresOf = (name: string): boolean =>
    plan.baseline !== undefined ||
    plan.gates.some(({ metric, system = name }) => metric === failed.id && system === name);
  const rules = { ...plan, failures: new Set(failedTurns(run)), judgesFailuresOf };
  const gates = checkGates(plan.gates, withinGroups(scored, plan.by), rules, plan.by);
  const passed = gates.every((gate) => gate.passed);
  if (!plan.baseline) return { verdict: { passed, gates } };

  const { baseline, notes } = await updateBaseline(plan.baseline, run, scoring, observer);
  const runtime = { ...scoring.models, observer };
  const models: ModelAccess = {
    runtime,
    compute: (needs, turns) => computeSignals(needs, turns, runtime, scoring.useCache),
  };
  const result = await checkBaseline(run, baseline, plan, models);
  result.notes.unshift(...notes);
  return { verdict: { passed: passed && result.passed, gates, baseline: result }, baseline };
}

/** The verdict once the user has taken on all that differs from the baseline. The gates still have to hold. */
export function accepted({ gates, baseline }: Verdict): Verdict {
  const pass = <Check>(check: Check): Check => ({ ...check, passed: true });
  const changes = baseline?.passed === false && {
    turns: baseline.turns.map(pass),
    rows: baseline.rows.map(pass),
    passed: true,
    accepted: true as const,
    remedy: undefined,
  };
  return { passed: gates.every(({ passed }) => passed), gates, baseline: baseline && { ...baseline, ...changes } };
}

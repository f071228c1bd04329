import type { Turn } from '../../hierarchy/levels.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { passKOf } from '../pass-k.js';
import { signOf } from '../ranking/metrics.js';
import type { ReportRepeats } from './data.js';

/** Whether a dialog passes or fails a metric: it marks faults, or all its values are 0 or 1 and 1 is the better. */
export function canBePassed(scored: ScoredMetric, values: Float64Array): boolean {
  if (scored.metric.isFault) return true;
  return signOf(scored) > 0 && values.every((value) => value === 0 || value === 1 || Number.isNaN(value));
}

/** pass^k of one system in some metrics, if its agents repeat each other's dialogs. */
export function repeatsOf(
  turns: readonly Turn[],
  metrics: readonly ScoredMetric[],
  failures: ReadonlySet<Turn>,
  namesDialogs: boolean,
): ReportRepeats[] | undefined {
  const dialogs = turns[0].dialog.agent.system.agents.flatMap((agent) => agent.dialogs);
  const names = new Set(dialogs.map(({ name }) => name));
  if (dialogs.some(({ named }) => !named) || dialogs.length < 1.5 * names.size) return undefined;
  return metrics.flatMap((scored) => {
    const { pass_k: chances, pass_k_dialogs: count, flaky } = passKOf(scored, turns, failures);
    return chances ? { metric: scored.id, chances, dialogs: count, flaky: namesDialogs ? flaky : [] } : [];
  });
}

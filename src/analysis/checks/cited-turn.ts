import { promptOf, type Turn } from '../../hierarchy/levels.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { maskPersonalData } from '../../text/personal-data.js';

/** How many turns a failed check lists. */
export const CITED = 5;

/** A turn that explains a failed check, with enough to find it in the input. */
export interface CitedTurn<Value = number> {
  agent: string;
  dialog: string;
  turn: number;
  file: string;
  line?: number;
  prompt?: string;
  response: string;
  value: Value;
  /** What shows why the turn got its value, if the metric gives that. */
  evidence?: string;
}

/** A cited turn beside its counterpart in the baseline. */
export interface FallenTurn extends CitedTurn {
  baseline: number;
  baseline_response: string;
}

/** Citations end up in build logs and pull requests, so personal data in them is masked. */
export function cite<Value>(scored: ScoredMetric, turn: Turn, value: Value): CitedTurn<Value> {
  const { dialog, number, source, line, response } = turn;
  const place = { agent: dialog.agent.name, dialog: dialog.name, turn: number, file: source.path, line };
  const prompt = promptOf(turn);
  return {
    ...place,
    prompt: prompt && maskPersonalData(prompt),
    response: maskPersonalData(response),
    value,
    evidence: scored.evidence.get(turn.index),
  };
}

import { describeLocation } from '../../errors.js';
import type { Turn } from '../../hierarchy/levels.js';
import { groupBy } from '../../hierarchy/units.js';
import { turnValue } from '../../scoring/pool.js';
import type { Run } from '../../scoring/run.js';
import type { Verdict } from '../checks/checks.js';
import { cite, CITED, type CitedTurn } from '../checks/cited-turn.js';
import { COMPARISONS, parseGate } from '../checks/gate-syntax.js';
import type { GateResult } from '../checks/gates.js';
import { checksOf } from '../checks/list.js';
import { groupsOf } from '../groups.js';
import type { CheckedTurn, ReportCheck, ReportVerdict } from './data.js';

const OUTCOMES = ['failed', 'inconclusive', 'passed'];

export interface VerdictSettings {
  verdict: Verdict;
  /** The field by whose groups the gates were checked. */
  by?: string;
  /** How the user named the run and its baseline. */
  runs?: ReportVerdict['runs'];
  /** Leaves out every text of the conversations, and every value of a single turn. */
  noText?: boolean;
}

/** The checks as the page shows them; `undefined` if none was asked for. */
export function verdictOf(run: Run, { verdict, by, runs, noText }: VerdictSettings): ReportVerdict | undefined {
  const gates = verdict.gates.map((gate) => ({ ...gate, worst: gate.worst ?? turnsBehind(gate, run, by) }));
  // The list of checks starts with the gates, in their order.
  const checks = checksOf({ ...verdict, gates }).map((check, place): ReportCheck => {
    const { kind, subject, system, outcome, reason, value, row, turns } = check;
    const gate = kind === 'gate' ? parseGate(gates[place].gate) : undefined;
    return {
      name: subject,
      system,
      outcome,
      reason,
      value,
      metric: gate?.metric ?? row?.metric,
      worst: gate && (gate.comparison.startsWith('>') ? 'lowest' : 'highest'),
      baseline: row?.baseline,
      p: row?.p_drop_adjusted,
      turns: noText ? [] : turns.map(checkedTurn),
    };
  });
  if (checks.length === 0) return undefined;
  checks.sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));
  const changes = groupBy(verdict.baseline?.tool_changes ?? [], ({ system }) => system);
  const toolChanges = Array.from(changes, ([system, { length }]) => ({ system, turns: length }));
  return { passed: verdict.passed, runs, checks, toolChanges };
}

/** For a failed gate that cites no turn itself: the worst turns if its value misses the threshold, or else those without one. */
function turnsBehind({ gate, system, group, value, passed }: GateResult, run: Run, by?: string): CitedTurn[] {
  if (passed) return [];
  const { metric, comparison, threshold } = parseGate(gate);
  const scored = run.metrics.find(({ id }) => id === metric)!;
  const holds = (number: number): boolean => COMPARISONS[comparison](number, threshold);
  const all = groupsOf(run.corpus.turns, by)
    .find((each) => each.group === group)!
    .turns.filter(({ dialog }) => dialog.agent.system.name === system);
  const cited = (turns: readonly Turn[]): CitedTurn[] => turns.slice(0, CITED).map((turn) => cite({ turn, scored }));
  if (value === null || holds(value)) return cited(all.filter((turn) => turnValue(scored, turn) === null));

  const worstFirst = comparison.startsWith('>') ? 1 : -1;
  const valued = all
    .map((turn) => ({ turn, own: turnValue(scored, turn) ?? NaN }))
    .filter(({ own }) => !Number.isNaN(own))
    .sort((a, b) => worstFirst * (a.own - b.own));
  // A pooled value, such as Distinct-n, can miss a threshold that every single turn meets.
  const beyond = valued.filter(({ own }) => !holds(own));
  return cited((beyond.length > 0 ? beyond : valued).map(({ turn }) => turn));
}

function checkedTurn(cited: CitedTurn): CheckedTurn {
  const { agent, dialog, turn, prompt, response, value, evidence, baseline } = cited;
  const texts = { prompt, response, evidence, baselineResponse: cited.baseline_response };
  return { file: describeLocation(cited), agent, dialog, turn, value, baseline, ...texts };
}

import { describeLocation } from '../../errors.js';
import type { Verdict } from '../checks/checks.js';
import type { CitedTurn } from '../checks/cited-turn.js';
import { checksOf } from '../checks/list.js';
import type { CheckedTurn, ReportCheck, ReportVerdict } from './data.js';

const OUTCOMES = ['failed', 'inconclusive', 'passed'];

/** The checks as the page shows them; `undefined` if none was asked for. */
export function verdictOf(verdict: Verdict, citesTurns: boolean): ReportVerdict | undefined {
  const checks = checksOf(verdict).map(({ subject, system, outcome, reason, value, row, turns }): ReportCheck => {
    const change = row && { metric: row.metric, baseline: row.baseline, p: row.p_drop_adjusted };
    return {
      name: subject,
      system,
      outcome,
      reason,
      value,
      ...change,
      turns: citesTurns ? turns.map(checkedTurn) : [],
    };
  });
  if (checks.length === 0) return undefined;
  checks.sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));
  return { passed: verdict.passed, checks };
}

function checkedTurn(turn: CitedTurn): CheckedTurn {
  const { prompt, response, value, evidence, baseline } = turn;
  const place = `${describeLocation(turn)}, dialog ${turn.dialog}, turn ${turn.turn}`;
  return { place, prompt, response, value, evidence, baseline, baselineResponse: turn.baseline_response };
}

import { describeLocation } from '../../errors.js';
import { maskPersonalData } from '../../text/personal-data.js';
import type { Verdict } from '../checks/checks.js';
import type { CitedTurn, FallenTurn } from '../checks/cited-turn.js';
import type { CheckedTurn, ReportCheck, ReportVerdict } from './data.js';

const OUTCOMES = ['failed', 'inconclusive', 'passed'];

/** The checks as the page shows them; `undefined` if none was asked for. */
export function verdictOf({ passed, gates, baseline }: Verdict, citesTurns: boolean): ReportVerdict | undefined {
  if (gates.length === 0 && !baseline) return undefined;
  const cited = (turns: readonly CitedTurn[] = []): CheckedTurn[] => (citesTurns ? turns.map(checkedTurn) : []);
  const checks: ReportCheck[] = [
    ...gates.map(({ gate, system, group, value, passed, reason, worst }): ReportCheck => {
      const name = group === undefined ? gate : `${gate} (${group})`;
      return { name, system, outcome: passed ? 'passed' : 'failed', reason, value, turns: cited(worst) };
    }),
    ...(baseline?.rows ?? []).map((row): ReportCheck => {
      const { metric, system, outcome, reason, value, baseline, p_drop_adjusted: p, faults, fell } = row;
      const turns = cited(faults?.new && outcome !== 'passed' ? faults.turns : fell);
      return { name: metric, system, metric, outcome, reason, value, baseline, p, turns };
    }),
  ];
  if (baseline?.reason) checks.push({ name: 'baseline', outcome: 'failed', reason: baseline.reason, turns: [] });
  return { passed, checks: checks.sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome)) };
}

function checkedTurn(turn: CitedTurn & Partial<FallenTurn>): CheckedTurn {
  const { prompt, response, value, evidence, baseline } = turn;
  return {
    place: `${describeLocation(turn)}, dialog ${turn.dialog}, turn ${turn.turn}`,
    prompt,
    response,
    value,
    evidence: evidence && maskPersonalData(evidence),
    baseline,
    baselineResponse: turn.baseline_response,
  };
}

import type { Account } from './accounting.js';
import type { Verdict } from './checks.js';
import type { CitedTurn } from './cited-turn.js';
import type { BaselineRow } from './decision.js';
import type { GateResult } from './gates.js';

/** One check of any kind, as every report shows it. */
export interface Check {
  kind: 'gate' | 'baseline';
  /** What is checked: a gate, a metric, or a system's turns. */
  subject: string;
  system?: string;
  /** The subject and the system in one phrase. */
  name: string;
  outcome: BaselineRow['outcome'];
  /** False if it fails the run, as an inconclusive check does under `--strict`. */
  passed: boolean;
  reason?: string;
  /** The figures behind the outcome, a sentence each. */
  figures: string[];
  turns: readonly CitedTurn[];
  value?: number | null;
  row?: BaselineRow;
}

export const figure = (value: number | null): string => (value === null ? 'none' : String(+value.toPrecision(4)));

export function checksOf({ gates, baseline }: Verdict): Check[] {
  const checks = [
    ...gates.map(gateCheck),
    ...(baseline?.turns ?? []).map(turnsCheck),
    ...(baseline?.rows ?? []).map(metricCheck),
  ];
  if (!baseline?.reason) return checks;
  const { passed, reason } = baseline;
  return [
    ...checks,
    {
      kind: 'baseline',
      subject: 'baseline',
      name: 'baseline',
      outcome: 'failed',
      passed,
      reason,
      figures: [],
      turns: [],
    },
  ];
}

function gateCheck({ gate, system, group, value, passed, reason, worst = [] }: GateResult): Check {
  const within = group === undefined ? '' : ` (${group})`;
  const names = { subject: gate + within, system, name: `${gate} on ${system}${within}` };
  const figures = [`The value is ${figure(value)}.`];
  return {
    kind: 'gate',
    ...names,
    outcome: passed ? 'passed' : 'failed',
    passed,
    reason,
    figures,
    turns: worst,
    value,
  };
}

function turnsCheck({ system, paired, added, missing, passed, reason, turns }: Account): Check {
  const names = { subject: 'turns', system, name: `turns of ${system}` };
  const figures = [`Paired turns: ${paired}; new: ${added}; missing: ${missing}.`];
  return {
    kind: 'baseline',
    ...names,
    outcome: reason ? 'failed' : 'passed',
    passed,
    reason,
    figures,
    turns: reason ? turns : [],
  };
}

function metricCheck(row: BaselineRow): Check {
  const { metric, system, outcome, passed, reason, value, faults, fell = [] } = row;
  const change = `${metric} went from ${figure(row.baseline)} to ${figure(value)}`;
  const chance =
    row.p_drop_adjusted === null || faults?.new ? '' : `; the corrected p of a drop is ${figure(row.p_drop_adjusted)}`;
  const figures = [`${change}${chance}.`, `${row.paired} of ${row.turns} turns have a value in both runs.`];
  const turns = faults?.new && outcome !== 'passed' ? faults.turns : fell;
  return {
    kind: 'baseline',
    subject: metric,
    system,
    name: `${metric} of ${system}`,
    outcome,
    passed,
    reason,
    figures,
    turns,
    value,
    row,
  };
}

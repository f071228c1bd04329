import type { BaselineRow } from '../../analysis/checks/baseline.js';
import type { Verdict } from '../../analysis/checks/checks.js';
import type { CitedTurn } from '../../analysis/checks/cited-turn.js';
import type { GateResult } from '../../analysis/checks/gates.js';
import { describeLocation } from '../../errors.js';
import { pColumn, tableOf } from '../records.js';
import type { Table } from '../table.js';

const LONGEST_QUOTE = 80;

/** One thing that passed or failed. */
export interface Check {
  kind: 'gate' | 'baseline';
  name: string;
  failure?: string;
  /** Figures and turns behind the result, a line each. */
  evidence: string[];
}

export function checksOf({ gates, baseline }: Verdict): Check[] {
  const checks = [...gates.map(gateCheck), ...(baseline?.rows ?? []).map(baselineCheck)];
  if (baseline?.reason) checks.push({ kind: 'baseline', name: 'baseline', failure: baseline.reason, evidence: [] });
  return checks;
}

/** What `score` adds below its scores: nothing, where no check was asked for. */
export function verdictTables(verdict: Verdict): { tables: Table[]; footer: string[] } {
  const checks = checksOf(verdict);
  if (checks.length === 0) return { tables: [], footer: [] };
  const failed = checks.filter(({ failure }) => failure !== undefined);
  const tables = [gateTable(verdict.gates), baselineTable(verdict.baseline?.rows ?? []), citedTable(verdict)];
  const total = `${checks.length} check${checks.length === 1 ? '' : 's'}`;
  return {
    tables: tables.filter((table) => [...table.rows()].length > 0),
    footer: [
      ...failed.map(({ name, failure }) => `FAILED ${name}: ${failure}`),
      failed.length > 0 ? `${failed.length} of ${total} failed.` : `${total} passed.`,
    ],
  };
}

const outcome = ({ passed }: { passed: boolean }): string => (passed ? 'passed' : 'FAILED');
const figure = (value: number | null): string => (value === null ? 'none' : String(+value.toPrecision(4)));
const where = (turn: CitedTurn): string =>
  turn.line === undefined ? `dialog ${turn.dialog}, turn ${turn.turn}` : describeLocation(turn);
const gateName = ({ gate, system, group }: GateResult): string =>
  `${gate} on ${system}${group === undefined ? '' : ` (${group})`}`;
const baselineName = ({ metric, system }: BaselineRow): string => `${metric} of ${system}`;

function quote(text: string): string {
  const characters = [...text];
  return characters.length > LONGEST_QUOTE ? `${characters.slice(0, LONGEST_QUOTE - 1).join('')}…` : text;
}

function gateCheck(result: GateResult): Check {
  const turns = (result.worst ?? []).map((turn) => `${where(turn)}: ${figure(turn.value)}: ${quote(turn.response)}`);
  return {
    kind: 'gate',
    name: gateName(result),
    failure: result.reason,
    evidence: [`value ${figure(result.value)}`, ...turns],
  };
}

function baselineCheck(row: BaselineRow): Check {
  const evidence = [
    `from ${figure(row.baseline)} to ${figure(row.value)}, adjusted p ${figure(row.p_adjusted)}`,
    `${row.paired} of ${row.turns} turns paired; smallest detectable drop ${figure(row.detectable)}`,
    ...(row.fell ?? []).map(
      (turn) => `${where(turn)}: from ${figure(turn.baseline)} to ${figure(turn.value)}: ${quote(turn.response)}`,
    ),
  ];
  return { kind: 'baseline', name: baselineName(row), failure: row.reason, evidence };
}

function gateTable(gates: readonly GateResult[]): Table {
  return tableOf('Gates', gates, [
    { name: 'gate', type: 'text', key: true, of: (row) => row.gate },
    { name: 'system', type: 'text', key: true, of: (row) => row.system },
    { name: 'group', type: 'text', key: true, of: (row) => row.group },
    { name: 'value', type: 'number', of: (row) => row.value },
    { name: 'result', type: 'text', of: outcome },
  ]);
}

function baselineTable(rows: readonly BaselineRow[]): Table {
  return tableOf('Against the baseline', rows, [
    { name: 'system', type: 'text', key: true, of: (row) => row.system },
    { name: 'metric', type: 'text', key: true, of: (row) => row.metric },
    { name: 'baseline', type: 'number', of: (row) => row.baseline },
    { name: 'now', type: 'number', of: (row) => row.value },
    { ...pColumn('p_adjusted'), label: 'p', of: (row) => row.p_adjusted },
    { name: 'detectable', type: 'number', of: (row) => row.detectable },
    { name: 'paired', type: 'text', of: (row) => `${row.paired}/${row.turns}` },
    { name: 'result', type: 'text', of: outcome },
  ]);
}

function citedTable({ gates, baseline }: Verdict): Table {
  const turns: (CitedTurn & { check: string; baseline?: number })[] = [
    ...gates.flatMap((gate) => (gate.worst ?? []).map((turn) => ({ ...turn, check: gateName(gate) }))),
    ...(baseline?.rows ?? []).flatMap((row) => (row.fell ?? []).map((turn) => ({ ...turn, check: baselineName(row) }))),
  ];
  return tableOf('Turns to look at', turns, [
    { name: 'check', type: 'text', key: true, of: (turn) => turn.check },
    { name: 'turn', type: 'text', key: true, of: where },
    { name: 'baseline', type: 'number', of: (turn) => turn.baseline },
    { name: 'value', type: 'number', of: (turn) => turn.value },
    { name: 'response', type: 'text', of: (turn) => quote(turn.response) },
  ]);
}

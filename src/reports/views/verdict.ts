import type { Verdict } from '../../analysis/checks/checks.js';
import type { CitedTurn } from '../../analysis/checks/cited-turn.js';
import type { BaselineRow } from '../../analysis/checks/decision.js';
import type { GateResult } from '../../analysis/checks/gates.js';
import { type Check, checksOf, figure } from '../../analysis/checks/list.js';
import type { ToolChange } from '../../analysis/checks/tool-changes.js';
import { describeLocation } from '../../errors.js';
import { pColumn, tableOf } from '../records.js';
import type { Table } from '../table.js';

const LONGEST_QUOTE = 300;
/** The turns of a check that a table shows. JSON and JUnit have all that are cited. */
const TURNS_IN_TABLE = 3;
const CHANGES_IN_TABLE = 10;

/** What `score` adds below its scores: nothing, where no check was asked for. */
export function verdictTables(verdict: Verdict): { tables: Table[]; footer: string[] } {
  const checks = checksOf(verdict);
  if (checks.length === 0) return { tables: [], footer: [] };
  const [failed, open] = (['failed', 'inconclusive'] as const).map((outcome) =>
    checks.filter((check) => check.outcome === outcome),
  );
  const tables = [
    gateTable(verdict.gates),
    baselineTable(verdict.baseline?.rows ?? []),
    toolTable(verdict.baseline?.tool_changes ?? []),
    ...[...failed, ...open].map(turnsTable),
  ];
  const total = `${checks.length} check${checks.length === 1 ? '' : 's'}`;
  const strictly = open.some(({ passed }) => !passed)
    ? 'which fails the run under --strict'
    : 'which --strict would fail';
  const totals = [
    ...(failed.length > 0 ? [`${failed.length} of ${total} failed.`] : []),
    ...(open.length > 0
      ? [`${open.length} of ${total} ${open.length === 1 ? 'is' : 'are'} inconclusive, ${strictly}.`]
      : []),
  ];
  const { accepted, remedy } = verdict.baseline ?? {};
  const closing = accepted ? ['The changes are accepted, and this run is the new baseline.'] : remedy ? [remedy] : [];
  return {
    tables: tables.filter((table) => [...table.rows()].length > 0),
    footer: [...[...failed, ...open].map(headline), ...(totals.length > 0 ? totals : [`${total} passed.`]), ...closing],
  };
}

const headline = ({ outcome, name, reason }: Check): string => `${outcome.toUpperCase()} ${name}: ${reason}`;
const shownOutcome = (outcome: Check['outcome']): string => (outcome === 'failed' ? 'FAILED' : outcome);

function quote(text: string): string {
  const characters = [
    ...text
      .trim()
      .replace(/\s+/g, ' ')
      .slice(0, 2 * LONGEST_QUOTE + 2),
  ];
  if (characters.length === 0) return '(blank)';
  return characters.length > LONGEST_QUOTE
    ? `${characters.slice(0, LONGEST_QUOTE - 1).join('')}…`
    : characters.join('');
}

/** A cited turn as lines with a label. */
export function linesOf(turn: CitedTurn): [label: string, text: string][] {
  const own = turn.value === null ? '' : `: its value is ${figure(turn.value)}`;
  const value = turn.baseline === undefined ? own : `: from ${figure(turn.baseline)} to ${figure(turn.value)}`;
  const texts = {
    prompt: turn.prompt,
    'old reply': turn.baseline_response,
    [turn.baseline_response === undefined ? 'reply' : 'new reply']: turn.response,
    evidence: turn.evidence,
  };
  return [
    ['where', `${describeLocation(turn)}, dialog ${turn.dialog}, turn ${turn.turn}${value}`],
    ...Object.entries(texts).flatMap(([label, text]): [string, string][] =>
      text === undefined ? [] : [[label, quote(text)]],
    ),
  ];
}

function gateTable(gates: readonly GateResult[]): Table {
  return tableOf('Gates', gates, [
    { name: 'gate', type: 'text', key: true, of: (row) => row.gate },
    { name: 'system', type: 'text', key: true, of: (row) => row.system },
    { name: 'group', type: 'text', key: true, of: (row) => row.group },
    { name: 'value', type: 'number', of: (row) => row.value },
    { name: 'result', type: 'text', of: (row) => shownOutcome(row.passed ? 'passed' : 'failed') },
  ]);
}

function baselineTable(rows: readonly BaselineRow[]): Table {
  return tableOf('Against the baseline', rows, [
    { name: 'system', type: 'text', key: true, of: (row) => row.system },
    { name: 'metric', type: 'text', key: true, of: (row) => row.metric },
    { name: 'baseline', type: 'number', of: (row) => row.baseline },
    { name: 'now', type: 'number', of: (row) => row.value },
    { ...pColumn('p_drop_adjusted'), label: 'p of drop', of: (row) => row.p_drop_adjusted },
    { name: 'paired', type: 'text', of: (row) => `${row.paired}/${row.turns}` },
    { name: 'result', type: 'text', of: (row) => shownOutcome(row.outcome) },
  ]);
}

function toolTable(changes: readonly ToolChange[]): Table {
  const part = changes.length > CHANGES_IN_TABLE ? ` (the first ${CHANGES_IN_TABLE} of ${changes.length})` : '';
  const listed = (tools: readonly string[]): string => tools.join(', ') || 'none';
  return tableOf(`Turns that call other tools than before${part}`, changes.slice(0, CHANGES_IN_TABLE), [
    { name: 'system', type: 'text', key: true, of: (row) => row.system },
    { name: 'agent', type: 'text', key: true, of: (row) => (row.agent === row.system ? undefined : row.agent) },
    { name: 'dialog', type: 'text', key: true, of: (row) => row.dialog },
    { name: 'turn', type: 'integer', key: true, of: (row) => row.turn },
    { name: 'baseline', type: 'text', of: (row) => listed(row.baseline_tools) },
    { name: 'now', type: 'text', of: (row) => listed(row.tools) },
  ]);
}

function turnsTable(check: Check): Table {
  const lines = check.turns
    .slice(0, TURNS_IN_TABLE)
    .map(linesOf)
    .flatMap((turn, place) => (place > 0 ? [['', ''], ...turn] : turn));
  return tableOf(`${headline(check)}. ${check.figures[0]}`, lines, [
    { name: 'turn', label: '', type: 'text', key: true, of: ([label]) => label },
    { name: 'text', label: 'The worst turns', type: 'text', of: ([, text]) => text },
  ]);
}

import type { ScoreRow, Scoring } from '../../analysis/score.js';
import { type RecordColumn, tableOf } from '../records.js';
import type { Table } from '../table.js';

const FLAKY_IN_TABLE = 20;

const KEYS: RecordColumn<ScoreRow>[] = [
  { name: 'group', type: 'text', key: true, of: (row) => row.group },
  { name: 'system', type: 'text', key: true, of: (row) => row.system },
];

/** One column for each k, or none if pass^k was not asked for. */
export function passKColumns({ pass_k_metric: metric, rows }: Scoring['result']): RecordColumn<ScoreRow>[] {
  const length = metric === undefined ? 0 : Math.max(1, ...Array.from(rows, (row) => row.pass_k?.length ?? 0));
  return Array.from({ length }, (_, place) => ({
    name: `pass_${place + 1}`,
    label: `pass^${place + 1}`,
    type: 'number',
    of: (row) => row.pass_k?.[place] ?? null,
  }));
}

export function passKTables(result: Scoring['result']): Table[] {
  if (result.pass_k_metric === undefined) return [];
  const rows = [...result.rows];
  const chances = tableOf(`The chance that k repeats of a dialog all pass ${result.pass_k_metric}`, rows, [
    ...KEYS,
    { name: 'dialogs', type: 'integer', of: (row) => row.pass_k_dialogs },
    ...passKColumns(result),
  ]);
  const flaky = rows.flatMap((row) => row.flaky?.map((each) => ({ ...row, ...each })) ?? []);
  if (flaky.length === 0) return [chances];
  const part = flaky.length > FLAKY_IN_TABLE ? ` (the first ${FLAKY_IN_TABLE} of ${flaky.length})` : '';
  return [
    chances,
    tableOf(`Dialogs that pass only sometimes${part}`, flaky.slice(0, FLAKY_IN_TABLE), [
      ...KEYS,
      { name: 'dialog', type: 'text', key: true, of: (row) => row.dialog },
      { name: 'passes', type: 'text', of: (row) => `${row.passes} of ${row.pass_k?.length}` },
    ]),
  ];
}

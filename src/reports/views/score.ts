import type { ScoreRow, Scoring } from '../../analysis/score.js';
import { keyColumnsOf } from '../../hierarchy/units.js';
import { parseSignature } from '../../scoring/signature.js';
import type { Cell, Column, Output, Table } from '../table.js';
import { dryRunOutput } from './dry-run.js';
import { passKColumns, passKTables } from './pass-k.js';
import { presetLooks, scaleSentences } from './paper-columns.js';
import { verdictTables } from './verdict.js';

type RowColumn = Column & { get(row: ScoreRow): Cell };

export function scoreOutput(scoring: Scoring): Output {
  const { result } = scoring;
  if (result.dry_run) return dryRunOutput(result, result.dry_run);
  const [scores, { tables, footer }] = [scoresAlone(scoring), verdictTables(result)];
  return { ...scores, tables: [...scores.tables, ...tables], footer: [...(scores.footer ?? []), ...footer] };
}

export function scoresAlone(scoring: Scoring): Output {
  const { run, result } = scoring;
  const { level, by, rows } = result;
  const keys: RowColumn[] = [
    ...(by
      ? [{ name: 'group', label: by, type: 'text', key: true, get: ({ group }) => group ?? null } satisfies RowColumn]
      : []),
    ...keyColumnsOf(level).map(({ name, type }): RowColumn => ({
      name,
      type,
      key: true,
      get: (row) => row[name] ?? null,
    })),
  ];
  const size: RowColumn[] = level === 'turn' ? [] : [{ name: 'turns', type: 'integer', get: ({ turns }) => turns }];
  const scores = run.metrics.map(({ id }): RowColumn => ({
    name: id,
    type: 'number',
    ...presetLooks(id, run.preset),
    get: (row) => row.scores[id],
  }));
  const hasIntervals = Array.isArray(rows) && (rows as ScoreRow[]).some(({ ci }) => ci);
  const bounds = hasIntervals ? scores.flatMap(boundColumns) : [];

  const table = (columns: readonly RowColumn[], title?: string): Table => ({
    title,
    columns,
    turnable: true,
    *rows() {
      for (const row of rows) yield columns.map((column) => column.get(row));
    },
  });
  // An agent that only repeats its system's name tells people nothing.
  const ownAgents = run.corpus.systems.some(({ name, agents }) => agents.some((agent) => agent.name !== name));
  const shownKeys = keys.filter(({ name }) => name !== 'agent' || ownAgents || level === 'agent');
  return {
    json: result,
    tables: [
      table([...shownKeys, ...size, ...scores]),
      ...(hasIntervals ? [table([...shownKeys, ...scores.map(intervalColumn)], '95% intervals')] : []),
      ...passKTables(result),
    ],
    csv: table([
      ...keys,
      ...size,
      ...scores,
      ...bounds,
      ...passKColumns(result).map(({ of, ...column }) => ({ ...column, get: (row: ScoreRow) => of(row) ?? null })),
    ]),
    footer: [
      ...scaleSentences(
        run.metrics.map(({ id }) => id),
        run.preset,
      ),
      ...modelLines(scoring),
      ...undefinedLines(scoring),
    ],
  };
}

function boundColumns({ name }: RowColumn): RowColumn[] {
  return ['low', 'high'].map((end, at) => ({
    name: `${name}_${end}`,
    type: 'number',
    get: ({ ci }) => ci?.[name]?.[at] ?? null,
  }));
}

function intervalColumn(column: RowColumn): RowColumn {
  const show = column.show ?? ((value: number): string => value.toFixed(4));
  return { ...column, type: 'text', get: ({ ci }) => ci?.[column.name]?.map(show).join(' to ') ?? 'n/a' };
}

/** Names the model behind each score. */
function modelLines({ run }: Scoring): string[] {
  const users = new Map<string, string[]>();
  for (const { id, signature } of run.metrics) {
    const fields = parseSignature(signature);
    const [model, layer] = [fields.get('served') ?? fields.get('model'), fields.get('layer')];
    if (model === undefined) continue;
    const name = layer === undefined ? model : `${model}, layer ${layer}`;
    users.set(name, [...(users.get(name) ?? []), id]);
  }
  return Array.from(users, ([model, ids]) => `${ids.join(', ')}: ${model}.`);
}

/** Says why values are missing, and which rest on only some turns. Over many rows, the JSON is the place for that. */
function undefinedLines({ run, result: { rows } }: Scoring): string[] {
  if (!Array.isArray(rows)) return [];
  const metricsByCause = new Map<string, string[]>();
  for (const { id } of run.metrics) {
    const counts = new Map<string, number>();
    for (const row of rows as ScoreRow[]) {
      for (const [reason, count] of Object.entries(row.undefined[id] ?? {}))
        counts.set(reason, (counts.get(reason) ?? 0) + count);
    }
    const cause = Array.from(
      counts,
      ([reason, count]) => `${count} of ${run.corpus.turns.length} turns (${reason.replaceAll('_', ' ')})`,
    ).join(' and ');
    if (cause) metricsByCause.set(cause, [...(metricsByCause.get(cause) ?? []), id]);
  }
  return Array.from(metricsByCause, ([cause, ids]) => `${ids.join(', ')}: undefined for ${cause}.`);
}

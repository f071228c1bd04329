import {
  field,
  type Fields,
  type Level,
  meanRating,
  promptOf,
  type Ratings,
  type Turn,
} from '../../hierarchy/levels.js';
import { keyColumnsOf, type Unit, unitsOf } from '../../hierarchy/units.js';
import { pool } from '../pool.js';
import { predictionColumns } from '../predictions.js';
import type { Run } from '../run.js';
import { historyOf } from './records.js';
import type { FileColumn, FileTable } from './table-file.js';

type Column = FileColumn<Unit>;

const ofTurn = (name: string, type: Column['type'], get: (turn: Turn) => unknown): Column => ({
  name,
  type,
  get: ({ turns }) => get(turns[0]),
});

const namesIn = (turns: readonly Turn[], fieldsOf: (turn: Turn) => Fields<unknown>): string[] => {
  const names = new Set<string>();
  for (const turn of turns) for (const name of Object.keys(fieldsOf(turn))) names.add(name);
  return [...names];
};

/** One level's values, as notebooks read them. */
export function valueTable(run: Run, level: Level, metadata: Record<string, string>): FileTable<Unit> {
  const scores = run.metrics.map((scored): Column => ({
    name: scored.id,
    type: 'number',
    metadata: { signature: scored.signature },
    get: ({ turns }) => pool(scored, turns, level === 'turn').value,
  }));
  const keys = keyColumnsOf(level).map(({ name, type }): Column => ({ name, type, get: ({ key }) => key[name] }));
  const size: Column[] = level === 'turn' ? [] : [{ name: 'turns', type: 'integer', get: ({ turns }) => turns.length }];
  // A rating or a field that is also scored as a metric has one column, the metric's.
  const rest = (level === 'turn' ? turnColumns(run) : level === 'dialog' ? dialogColumns(run) : []).filter(
    ({ name }) => !run.metrics.some(({ id }) => id === name),
  );
  return { columns: [...keys, ...size, ...scores, ...rest], metadata, rows: () => unitsOf(run.corpus.turns, level) };
}

function turnColumns(run: Run): Column[] {
  const { turns } = run.corpus;
  return [
    ofTurn('id', 'text', ({ id }) => id),
    ofTurn('prompt', 'text', promptOf),
    ofTurn('response', 'text', ({ response }) => response),
    ofTurn('reference', 'texts', ({ references }) => references),
    ofTurn('utterances', 'messages', (turn) =>
      historyOf(turn).utterances.map(({ speaker, text }) => ({ role: speaker, content: text })),
    ),
    ofTurn('continues', 'boolean', (turn) => historyOf(turn).continues !== undefined),
    ...ratingColumns(turns, ({ ratings }) => ratings),
    ...predictionColumns(run).map((column) => ofTurn(column.name, column.type, column.get)),
    ...namesIn(turns, ({ meta }) => meta).map((name) => metaColumn(turns, name)),
  ];
}

function dialogColumns({ corpus }: Run): Column[] {
  return [
    ofTurn('closing', 'texts', ({ dialog }) => dialog.closing),
    ...ratingColumns(corpus.turns, ({ dialog }) => dialog.ratings),
  ];
}

function ratingColumns(turns: readonly Turn[], ratingsOf: (turn: Turn) => Ratings): Column[] {
  return namesIn(turns, ratingsOf).map((name) =>
    ofTurn(`rating.${name}`, 'number', (turn) => meanRating(ratingsOf(turn), name)),
  );
}

/** Numbers or booleans if all its values are; otherwise text, with anything nested as JSON. */
function metaColumn(turns: readonly Turn[], name: string): Column {
  const values = new Set<unknown>(turns.map(({ meta }) => field(meta, name) ?? undefined));
  values.delete(undefined);
  const column = (type: Column['type'], convert: (value: unknown) => unknown): Column =>
    ofTurn(`meta.${name}`, type, ({ meta }) => (values.has(field(meta, name)) ? convert(field(meta, name)) : null));
  const all = [...values];
  // A table's cell `1.0` is kept as text, since it may be a version. It is a number here unless `1.10` would meet `1.1`.
  const numeric = all.every(
    (value) => typeof value === 'number' || (typeof value === 'string' && /^-?\d+\.\d*0$/.test(value)),
  );
  if (numeric && new Set(all.map(Number)).size === all.length) return column('number', Number);
  if (all.every((value) => typeof value === 'boolean')) return column('boolean', Boolean);
  return column('text', (value) => (typeof value === 'string' ? value : JSON.stringify(value)));
}

import { mapTexts } from '../../hierarchy/call.js';
import {
  field,
  type Fields,
  historyOf,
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
import type { FileColumn, FileTable } from './table-file.js';

type Column = FileColumn<Unit>;

const ofTurn = (name: string, type: Column['type'], get: (turn: Turn) => unknown): Column => ({
  name,
  type,
  get: ({ turns }) => get(turns[0]),
});

/** Rows whose fields all have names of their own would make a table as wide as it is long. */
const MOST_FIELD_COLUMNS = 200;

/** A column for each name that some fields have. Beyond the limit, the rarest go into one column of JSON, `other`. */
function fieldColumns(
  turns: readonly Turn[],
  fieldsOf: (turn: Turn) => Fields<unknown>,
  other: string,
  columnOf: (name: string) => Column,
): Column[] {
  const counts = new Map<string, number>();
  for (const turn of turns)
    for (const name of Object.keys(fieldsOf(turn))) counts.set(name, (counts.get(name) ?? 0) + 1);
  const rare = new Set(
    [...counts]
      .sort(([, a], [, b]) => b - a)
      .slice(MOST_FIELD_COLUMNS)
      .map(([name]) => name),
  );
  const columns = [...counts.keys()].filter((name) => !rare.has(name)).map(columnOf);
  const rest = (turn: Turn): string =>
    JSON.stringify(Object.fromEntries(Object.entries(fieldsOf(turn)).filter(([name]) => rare.has(name))));
  return rare.size > 0 ? [...columns, ofTurn(other, 'text', rest)] : columns;
}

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

const CALL_COLUMNS: Column[] = [
  ofTurn('instructions', 'text', ({ call }) => call.instructions),
  ofTurn('knowledge', 'texts', ({ call }) => call.knowledge ?? []),
  ofTurn('tool_calls', 'text', ({ call }) => JSON.stringify(call.toolCalls)),
  ofTurn('expect', 'text', ({ call }) => JSON.stringify(call.expect)),
  ofTurn('error', 'text', ({ call }) => call.error),
].map((column) => ({ ...column, repeats: true }));

function turnColumns(run: Run): Column[] {
  const { turns } = run.corpus;
  const callTexts = new Set<string>();
  for (const { call } of turns) mapTexts(call, (text) => (callTexts.add(text), text));
  return [
    ofTurn('id', 'text', ({ id }) => id),
    ofTurn('prompt', 'text', promptOf),
    ofTurn('response', 'text', ({ response }) => response),
    ofTurn('reference', 'texts', ({ references }) => references),
    ofTurn('utterances', 'messages', (turn) =>
      historyOf(turn).utterances.map(({ speaker, text }) => ({ role: speaker, content: text })),
    ),
    ofTurn('continues', 'boolean', (turn) => historyOf(turn).continues !== undefined),
    ...(callTexts.size > 0 ? CALL_COLUMNS : []),
    ...run.metrics
      .filter(({ evidence }) => evidence.size > 0)
      .map(({ id, evidence }) => ofTurn(`evidence.${id}`, 'text', ({ index }) => evidence.get(index))),
    ...ratingColumns(turns, ({ ratings }) => ratings),
    ...predictionColumns(run).map((column) => ofTurn(column.name, column.type, column.get)),
    ...fieldColumns(
      turns,
      ({ meta }) => meta,
      'other_meta',
      (name) => metaColumn(turns, name, callTexts),
    ),
  ];
}

function dialogColumns({ corpus }: Run): Column[] {
  return [
    ofTurn('closing', 'texts', ({ dialog }) => dialog.closing),
    ...ratingColumns(corpus.turns, ({ dialog }) => dialog.ratings),
  ];
}

function ratingColumns(turns: readonly Turn[], ratingsOf: (turn: Turn) => Ratings): Column[] {
  return fieldColumns(turns, ratingsOf, 'other_ratings', (name) =>
    ofTurn(`rating.${name}`, 'number', (turn) => meanRating(ratingsOf(turn), name)),
  );
}

/** Numbers or booleans if all its values are; otherwise text, with anything nested as JSON. */
function metaColumn(turns: readonly Turn[], name: string, callTexts: ReadonlySet<string>): Column {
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
  // A field that the instructions or the knowledge were read from repeats as they do.
  const repeats = all.flat().some((value) => callTexts.has(value as string));
  return { ...column('text', (value) => (typeof value === 'string' ? value : JSON.stringify(value))), repeats };
}

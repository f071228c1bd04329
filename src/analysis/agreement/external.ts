import { InputError, type Location } from '../../errors.js';
import type { Dialog, Turn } from '../../hierarchy/levels.js';
import { groupBy } from '../../hierarchy/units.js';
import type { Direction } from '../../metrics/metric.js';
import type { Observer } from '../../observer.js';
import { plainName, quoted, ROLES } from '../../readers/fields/names.js';
import type { RecordFile } from '../../readers/containers/records.js';
import { numberOf } from '../../readers/fields/values.js';
import type { Pooled } from '../../scoring/pool.js';
import { meanOf } from '../../stats/correlation.js';
import { dimensionNames } from './dimensions.js';
import type { Scorer } from './scorers.js';

/** Why an outside scorer has no value. */
export const NO_SCORE = 'no_score';

export interface ScoreFile {
  /** `external.NAME`. */
  id: string;
  direction: Direction;
  file: RecordFile;
}

export const SCORE_COLUMNS = {
  score: ['score'],
  dialog: ['dialog', ...ROLES.dialog],
  id: ['id'],
  system: ['system'],
  agent: ['agent'],
  turn: ['turn', ...ROLES.turn],
  dimension: ['dimension'],
};

type ScoreRow = Partial<Record<keyof typeof SCORE_COLUMNS, string>>;

/** For each dimension's plain name, the scores of turns and of whole dialogs. `undefined` stands for every dimension. */
type ScoreTable = Map<string | undefined, Map<Turn | Dialog, number>>;

/** Joins files of outside scores to the turns and dialogs that their rows name. */
export function externalScorers(files: readonly ScoreFile[], turns: readonly Turn[], observer: Observer): Scorer[] {
  if (files.length === 0) return [];
  const find = finder(turns);
  const dimensions = [...dimensionNames(turns, 'turn'), ...dimensionNames(turns, 'dialog')].map(plainName);
  return files.map(({ id, direction, file }) => {
    const table = join(file, find, dimensions, observer);
    return { id, direction, score: (unit, single, dimension) => meanScore(table, unit, single, dimension) };
  });
}

function join(file: RecordFile, find: Find, dimensions: readonly string[], observer: Observer): ScoreTable {
  const table: ScoreTable = new Map();
  const unknown = new Set<string>();
  let unmatched = 0;
  for (const { fields, line } of file.records) {
    const location = { file: file.path, line };
    const row = scoreRowOf(fields, location);
    const { item, dimension: written } = find(row, location);
    if (!item) {
      unknown.add(row.dialog ?? row.id ?? '');
      unmatched++;
      continue;
    }
    const dimension = written === undefined ? undefined : plainName(written);
    const scores = table.get(dimension) ?? new Map<Turn | Dialog, number>();
    if (scores.has(item)) {
      const remedy = 'keep one, or tell them apart with a "turn" or "dimension" column';
      throw new InputError(`a second score for ${quoted([row.dialog ?? row.id ?? ''])}: ${remedy}`, location);
    }
    table.set(dimension, scores.set(item, scoreOf(row.score, location)));
  }
  if (table.size === 0) {
    const problem = `no row names a dialog or an id of the input (found ${quoted(unknown)}): are these its scores?`;
    throw new InputError(problem, { file: file.path });
  }
  if (unmatched > 0) observer.note(`${file.path}: ${unmatched} rows name nothing in the input: ${quoted(unknown)}`);
  const unrated = [...table.keys()].filter((name): name is string => name !== undefined && !dimensions.includes(name));
  if (unrated.length > 0) observer.note(`${file.path}: the input has no ratings of ${quoted(unrated)}`);
  return table;
}

function scoreRowOf(fields: Record<string, unknown>, location: Location): ScoreRow {
  const values = new Map(Object.entries(fields).map(([name, value]) => [plainName(name), value]));
  const row: ScoreRow = {};
  for (const [role, names] of Object.entries(SCORE_COLUMNS)) {
    const value = names.map((name) => values.get(name)).find((found) => found != null && found !== '');
    if (value !== undefined)
      row[role as keyof ScoreRow] = typeof value === 'string' ? value.trim().normalize() : JSON.stringify(value);
  }
  const lacking = !values.has('score') ? '"score"' : (row.dialog ?? row.id) === undefined && '"dialogue_id" or "id"';
  if (lacking) throw new InputError(`${lacking} is missing (found ${quoted(Object.keys(fields))})`, location);
  return row;
}

/** NaN for a row that gives no score. */
function scoreOf(text: string | undefined, location: Location): number {
  if (text === undefined || /^\s*(nan|n\/?a|null|none)?\s*$/i.test(text)) return NaN;
  const score = numberOf(text);
  if (score !== undefined) return score;
  throw new InputError(`the score ${quoted([text])} is not a number: correct it, or leave it blank`, location);
}

type Find = (row: ScoreRow, location: Location) => { item: Turn | Dialog | undefined; dimension: string | undefined };

function finder(turns: readonly Turn[]): Find {
  const byDialog = groupBy(turns, (turn) => turn.dialog.name);
  const byId = groupBy(turns, (turn) => turn.id);
  return (row, location) => {
    const isId = row.id !== undefined && (row.dialog === undefined || byId.has(row.id));
    const lookUp = (name: string): Turn[] | undefined => (isId ? byId.get(name) : undefined) ?? byDialog.get(name);
    const written = (isId ? row.id : row.dialog) ?? '';
    // DSTC10 writes a dimension after a bar, but an id may hold a bar of its own.
    const bar = lookUp(written) ? -1 : written.lastIndexOf('|');
    const name = bar < 0 ? written : written.slice(0, bar);
    const found = (lookUp(name) ?? []).filter(
      ({ dialog, number }) =>
        (row.system ?? dialog.agent.system.name) === dialog.agent.system.name &&
        (row.agent ?? dialog.agent.name) === dialog.agent.name &&
        (row.dialog === undefined || !isId || row.dialog === dialog.name) &&
        Number(row.turn ?? number) === number,
    );
    if (found.some(({ dialog }) => dialog !== found[0].dialog)) {
      const remedy = 'tell them apart with a "system", "agent" or "dialog" column';
      throw new InputError(`${quoted([name])} names more than one dialog of the input: ${remedy}`, location);
    }
    return {
      item: found.length > 1 ? found[0].dialog : found.at(0),
      dimension: bar < 0 ? row.dimension : written.slice(bar + 1),
    };
  };
}

/** The mean over a unit's scored dialogs and turns. A dialog's score says nothing about a single one of its turns. */
function meanScore(table: ScoreTable, turns: readonly Turn[], single: boolean, dimension?: string): Pooled {
  const own = dimension === undefined ? undefined : table.get(plainName(dimension));
  const given = (item: Turn | Dialog): number => own?.get(item) ?? table.get(undefined)?.get(item) ?? NaN;
  const items = turns
    .map((turn) => (single || Number.isNaN(given(turn.dialog)) ? turn : turn.dialog))
    .filter((item) => !Number.isNaN(given(item)));
  return {
    value: items.length > 0 ? meanOf(Array.from(new Set(items), given)) : null,
    defined: items.length,
    ...(items.length < turns.length && { undefined: { [NO_SCORE]: turns.length - items.length } }),
  };
}

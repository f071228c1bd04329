/** Reads the rows of a file of ratings. */
import { InputError, type Location } from '../../../errors.js';
import type { Ratings } from '../../../hierarchy/levels.js';
import type { RecordFile } from '../../containers/records.js';
import { type Columns, mapFor } from '../../fields/columns.js';
import type { Json } from '../../fields/literals.js';
import { plainName, quoted, type Role, ROLES, withPlainNames } from '../../fields/names.js';
import { idOf, numberOf, turnNumberOf } from '../../fields/values.js';
import { RowFields } from '../../formats/rows/row-fields.js';
import { inputFile } from '../../input-file.js';
import { located } from '../../located.js';
import type { FileNotes } from '../../notes.js';
import type { ReadOptions } from '../../options.js';
import { authorshipOf, firstOf, JUDGMENT_COLUMNS, noteRejected } from './raters.js';
import type { Key } from './targets.js';

const KEY_ROLES: Role[] = ['system', 'agent', 'dialog', 'turn', 'id', 'ratings', 'dialog_ratings'];
const RESPONSE = ['response', 'input.response', ...ROLES.response];
/** Mechanical Turk's name for the answer to a sheet's `rating.NAME`. */
const ANSWERED_RATING = /^answer\.rating\./i;
/** Columns of a ratings file that hold numbers, but say who rated and when, or are the table's own index. */
const NO_RATING =
  /^(rater|annotator|worker|judge|user|participant)s?(_?(id|no|number))?$|_id$|time|date|duration|seconds|^(index|batch|unnamed:_\d+|column_\d+|context|response|reference|comments?|notes?)$/;

export interface RatingRow {
  key: Key;
  ratings?: Ratings;
  dialogRatings?: Ratings;
  rater?: string;
  seconds?: number;
  location: Location;
}

export function* ratingRows(file: RecordFile, options: ReadOptions, notes: FileNotes): Generator<RatingRow> {
  const { ratingColumns, dialogRatingColumns } = options;
  const map = mapFor(file.records, options.map);
  const reader = new RowFields(inputFile(file, { map, ratingColumns, dialogRatingColumns }, notes), {}, KEY_ROLES);
  const numeric = located({ file: file.path }, () => numericColumns(file, reader));
  if (numeric.size > 0) notes.once(`read as ratings: ${quoted(numeric)} (--rating-columns chooses others)`);
  for (const { line, fields } of file.records) {
    notes.line = line;
    const location = { file: file.path, line };
    yield located(location, (): RatingRow => {
      const columns = reader.columns(fields);
      const { of, groups } = columns;
      const each = longForm(fields, columns) ?? [
        ...groups.ratings,
        ...groups.meta
          .filter(([, column]) => numeric.has(column))
          .map(([name, column]): [string, string] => [name.replace(ANSWERED_RATING, ''), column]),
      ];
      const [system, agent, dialog, id] = (['system', 'agent', 'dialog', 'id'] as const).map((role) =>
        idOf(fields[of[role] ?? ''], role),
      );
      const turn = of.turn === undefined ? undefined : turnNumberOf(fields[of.turn], of.turn);
      const plain = withPlainNames(fields);
      const { item, rater, seconds } = authorshipOf(plain);
      const response = firstOf(plain, RESPONSE);
      noteRejected(plain, notes);
      return {
        key: {
          system,
          agent,
          dialog,
          turn,
          id,
          item,
          response: numberOf(response) === undefined ? response : undefined,
        },
        ratings: reader.file.values.ratings(fields, of.ratings, each),
        dialogRatings: reader.file.values.ratings(fields, of.dialog_ratings, groups.dialog_ratings),
        rater,
        seconds,
        location,
      };
    });
  }
}

/**
 * Where no column is marked as a rating, the columns of numbers are the ratings. Mechanical Turk's export has many of its
 * own, and starts the names of the workers' answers with `Answer.`.
 */
function numericColumns({ records }: RecordFile, reader: RowFields): Set<string> {
  const numeric = new Set<string>();
  for (const { fields } of records) {
    const columns = reader.columns(fields);
    const { of, groups } = columns;
    const isMarked =
      (of.ratings ?? of.dialog_ratings ?? groups.ratings.at(0) ?? groups.dialog_ratings.at(0)) !== undefined;
    if (isMarked || longForm(fields, columns)) return new Set();
    for (const [name, column] of groups.meta) {
      const value = fields[column];
      const isNumeric =
        [value].flat().some((item) => numberOf(item) !== undefined) ||
        (typeof value === 'string' && /^\[\d/.test(value));
      if (isNumeric && !NO_RATING.test(plainName(name)) && !JUDGMENT_COLUMNS.includes(plainName(name)))
        numeric.add(column);
    }
  }
  const answers = [...numeric].filter((column) => /^answer\./i.test(column));
  return answers.length > 0 ? new Set(answers) : numeric;
}

/** A row that names its dimension in one column and has the number in another. */
function longForm(fields: Json, { groups }: Columns): [string, string][] | undefined {
  const column = (names: RegExp): string | undefined => groups.meta.find(([name]) => names.test(plainName(name)))?.[1];
  const [dimension, value] = [column(/^(dimension|criterion|aspect)$/), column(/^(rating|score|value)$/)];
  if (dimension === undefined || value === undefined) return undefined;
  const name = idOf(fields[dimension], dimension);
  if (name === undefined) throw new InputError(`${quoted([dimension])} is empty`);
  return [[name, value]];
}

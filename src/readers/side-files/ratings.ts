import { InputError } from '../../errors.js';
import { type Corpus, type Dialog, field, type Ratings, type Source, type Turn } from '../../hierarchy/levels.js';
import { groupBy } from '../../hierarchy/units.js';
import type { Observer } from '../../observer.js';
import { type Columns, mapFor, namedColumns } from '../fields/columns.js';
import { stemOf } from '../io/files.js';
import type { Json } from '../fields/literals.js';
import { located } from '../located.js';
import { plainName, quoted, type Role } from '../fields/names.js';
import { FileNotes } from '../notes.js';
import type { ReadOptions } from '../options.js';
import { type RecordFile, readRecords } from '../containers/records.js';
import { inParallel } from './references.js';
import { RowFields } from '../formats/rows/row-fields.js';
import { inputFile } from '../input-file.js';
import { idOf, numberOf, turnNumberOf } from '../fields/values.js';

const KEY_ROLES: Role[] = ['system', 'agent', 'dialog', 'turn', 'id', 'ratings', 'dialog_ratings'];
/** Columns of a ratings file that hold numbers, but say who rated and when, or are the table's own index. */
const NO_RATING =
  /^(rater|annotator|worker|judge|user|participant)s?(_?(id|no|number))?$|_id$|time|date|duration|seconds|^(index|batch|unnamed:_\d+|column_\d+|context|response|reference|comments?|notes?)$/;

/** Adds ratings that were collected apart from the responses. Each row adds its raters to those already there. */
export async function applyRatings(
  corpus: Corpus,
  path: string,
  options: ReadOptions,
  observer: Observer,
): Promise<void> {
  const { encoding, ratingColumns, dialogRatingColumns } = options;
  const file = await readRecords(path, { encoding, columns: namedColumns(options) }, observer);
  const notes = new FileNotes(file.path, observer);
  const map = mapFor(file.records, options.map);
  const reader = new RowFields(inputFile(file, { map, ratingColumns, dialogRatingColumns }, notes), {}, KEY_ROLES);
  if (file.format === 'text') {
    const name = stemOf(path);
    const lines = file.records.map(({ line, fields }) => {
      notes.line = line;
      return located({ file: file.path, line }, () => reader.file.values.raters(fields.text, name));
    });
    inParallel(corpus, lines, file.path, (turn, raters) => addRatings(turn, { [name]: raters }));
  } else {
    joinRatings(corpus, file, reader, notes);
  }
  notes.flush();
}

function joinRatings(corpus: Corpus, file: RecordFile, reader: RowFields, notes: FileNotes): void {
  const targets = new Targets(corpus);
  const numeric = located({ file: file.path }, () => numericColumns(file, reader));
  if (numeric.size > 0) notes.once(`read as ratings: ${quoted(numeric)} (--rating-columns chooses others)`);
  let matched = 0;
  let rated = 0;
  for (const { line, fields } of file.records) {
    notes.line = line;
    located({ file: file.path, line }, () => {
      const columns = reader.columns(fields);
      const { of, groups } = columns;
      const each = longForm(fields, columns) ?? [
        ...groups.ratings,
        ...groups.meta.filter(([, column]) => numeric.has(column)),
      ];
      const ratings = reader.file.values.ratings(fields, of.ratings, each);
      const dialogRatings = reader.file.values.ratings(fields, of.dialog_ratings, groups.dialog_ratings);
      if (ratings ?? dialogRatings) rated++;
      const [system, agent, dialog, id] = (['system', 'agent', 'dialog', 'id'] as const).map((role) =>
        idOf(fields[of[role] ?? ''], role),
      );
      const turn = of.turn === undefined ? undefined : turnNumberOf(fields[of.turn], of.turn);
      const target = targets.find({ system, agent, dialog, turn, id });
      if (!target)
        return notes.count(
          'rows that match no turn or dialog',
          [system, dialog ?? id, turn].filter((part) => part !== undefined).join(' '),
        );
      matched++;
      if (ratings) addRatings(target, ratings);
      if (dialogRatings) addRatings(dialogOf(target), dialogRatings);
    });
  }
  if (rated === 0)
    throw new InputError('no column holds ratings: name them with --rating-columns', { file: file.path });
  if (matched === 0) {
    const { dialog, id, number } = corpus.turns[0];
    const example = `system ${quoted([dialog.agent.system.name])}, ${id === undefined ? `dialog ${quoted([dialog.name])}, turn ${number}` : `id ${quoted([id])}`}`;
    throw new InputError(`no row matches the input, whose first turn is ${example}`, { file: file.path });
  }
}

/** Where no column is marked as a rating, the columns of numbers are the ratings. */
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
      if (isNumeric && !NO_RATING.test(plainName(name))) numeric.add(column);
    }
  }
  return numeric;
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

function addRatings(target: Turn | Dialog, added: Ratings): void {
  const merged = Object.entries(added).map(
    ([name, raters]) => [name, [...(field(target.ratings, name) ?? []), ...raters]] as const,
  );
  Object.assign(target, { ratings: { ...target.ratings, ...Object.fromEntries(merged) } });
}

function dialogOf(target: Turn | Dialog): Dialog {
  return 'dialog' in target ? target.dialog : target;
}

interface Key {
  system?: string;
  agent?: string;
  dialog?: string;
  turn?: number;
  id?: string;
}

/** Finds what a row of ratings is about: a turn by `id` or by `dialog` and `turn`, or else a dialog. */
class Targets {
  private readonly byId: Map<string | undefined, Turn[]>;
  private readonly byName: Map<string, Dialog[]>;
  /** Files whose rows are whole dialogs, so that an id names a dialog, even one of a single turn. */
  private readonly chatFiles: Set<Source>;

  constructor({ turns }: Corpus) {
    const sharesId = (turn: Turn): boolean =>
      turn.id !== undefined && turn === turn.dialog.turns[1] && turn.id === turn.dialog.turns[0].id;
    this.chatFiles = new Set(turns.filter(sharesId).map(({ source }) => source));
    this.byId = groupBy(turns, (turn) => turn.id);
    this.byName = groupBy(new Set(turns.map((turn) => turn.dialog)), (dialog) => dialog.name);
  }

  find({ system, agent, dialog, turn, id }: Key): Turn | Dialog | undefined {
    const name = dialog ?? id;
    if (name === undefined) throw new InputError('this row needs an "id", or a "dialog" and perhaps a "turn"');
    const isWanted = (target: Turn | Dialog): boolean => {
      const owner = dialogOf(target).agent;
      return (system ?? owner.system.name) === owner.system.name && (agent ?? owner.name) === owner.name;
    };
    const dialogs = (this.byName.get(name) ?? []).filter(isWanted);
    const withId = id === undefined || turn !== undefined ? [] : (this.byId.get(id) ?? []).filter(isWanted);
    const inDialog = withId.filter((each) => (dialog ?? each.dialog.name) === each.dialog.name);
    let found = [...new Set(inDialog.map((each) => (this.chatFiles.has(each.source) ? each.dialog : each)))];
    if (turn !== undefined) found = dialogs.flatMap(({ turns }) => turns.filter(({ number }) => number === turn));
    else if (found.length === 0 && (id === undefined || dialog === undefined))
      found = dialogs.filter(({ named }) => named || id === undefined);
    if (found.length > 1) {
      throw new InputError(
        `${quoted([name])} is in ${found.length} places of the input: add a column "system", "agent" or "dialog"`,
      );
    }
    return found.at(0);
  }
}

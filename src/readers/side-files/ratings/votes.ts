/** Reads votes: rows of `a`, `b` and `winner`, Chatbot Arena's, and those of a pairwise study. */
import { InputError } from '../../../errors.js';
import { sidesOf } from '../../../hierarchy/items.js';
import type { Vote } from '../../../hierarchy/judgments.js';
import type { Corpus } from '../../../hierarchy/levels.js';
import type { RecordFile } from '../../containers/records.js';
import { parseMap } from '../../fields/columns.js';
import type { Json } from '../../fields/literals.js';
import { plainName, quoted, withPlainNames } from '../../fields/names.js';
import { idOf, numberOf } from '../../fields/values.js';
import { located } from '../../located.js';
import { FileNotes } from '../../notes.js';
import { authorshipOf, firstOf, type JudgmentReading, noteRejected } from './raters.js';
import { CorpusTargets, dialogAround } from './targets.js';

/** The dimension of votes that name none. */
const UNNAMED_VOTES = 'winner';

/** `winner` or `winner.NAME`, also as Mechanical Turk exports them. */
const WINNER = /^\s*(?:answer\.)?winner(?:\.(.+?))?\s*$/i;
/** Some of Chatbot Arena's files have a column for each outcome, with a 1 in one of them. */
const OUTCOME_COLUMNS = ['model_a', 'model_b', 'tie'];
const SCORES = new Map([
  ...['a', 'model_a'].map((name) => [name, 1] as const),
  ...['b', 'model_b'].map((name) => [name, 0] as const),
  ...['tie', 'tie_(bothbad)', 'both_bad'].map((name) => [name, 0.5] as const),
]);

export const holdsVotes = (fields: Json): boolean =>
  Object.keys(fields).some((name) => WINNER.test(name) || plainName(name) === 'winner_model_a');

type Match = Pick<Vote, 'a' | 'b' | 'item'>;

export function votesFrom(files: readonly RecordFile[], corpus: Corpus | undefined, job: JudgmentReading): Vote[] {
  const { options, raters, observer } = job;
  const targets = corpus && new CorpusTargets(corpus);
  const idColumn = parseMap(options.map).get('id');
  const votes: Vote[] = [];
  /** Replies that were set against each other answer one item. Each leads to another of them, and the last names it. */
  const links = new Map<string, string>();
  const itemOf = (reply: string): string => (links.has(reply) ? itemOf(links.get(reply)!) : reply);

  function studyMatch(sides: readonly string[]): Match | undefined {
    if (!targets) {
      throw new InputError(
        "a pairwise study's files name no system, so give its input too, as in: dialeval ratings INPUT --ratings FILE",
      );
    }
    const [first, second] = sides.map((item) => targets.find({ item }));
    if (!first || !second) return undefined;
    const [a, b] = [first, second].map((side) => dialogAround(side).agent.system.name);
    const [one, other] = sides.map(itemOf);
    if (one !== other) links.set(one, other);
    return { a, b, item: other };
  }

  function namedMatch(plain: Json, item: string | undefined, row: string, notes: FileNotes): Match {
    const [a, b] = ['a', 'b'].map((side) => firstOf(plain, [side, `model_${side}`, `system_${side}`]));
    if (a === undefined || b === undefined)
      throw new InputError('a vote needs the names of two systems, in "a" and "b" or in "model_a" and "model_b"');
    if (idColumn && !(plainName(idColumn) in plain)) throw new InputError(`there is no column ${quoted([idColumn])}`);
    const id = idColumn ? firstOf(plain, [plainName(idColumn)]) : (item ?? firstOf(plain, ['question_id', 'id']));
    if (id === undefined)
      notes.once('a vote without an id counts as an item of its own (if votes share items, give --map id=COLUMN)');
    return { a, b, item: id ?? row };
  }

  for (const { path, records } of files) {
    const notes = new FileNotes(path, observer);
    for (const [place, { line, fields }] of records.entries()) {
      notes.line = line;
      const location = { file: path, line };
      located(location, () => {
        const plain = withPlainNames(fields);
        const answers = answersOf(fields, plain);
        if (answers.length === 0) return notes.count('rows without a winner, which are left out');
        const { item, seconds, rater = firstOf(plain, ['judge']) } = authorshipOf(plain);
        if (!raters.keeps(rater)) return;
        noteRejected(plain, notes);
        const sides = sidesOf(item ?? '');
        const match = sides ? studyMatch(sides) : namedMatch(plain, item, `${path}, row ${place}`, notes);
        if (!match) return notes.count('rows that match no turn or dialog', item);
        if (match.a === match.b) return notes.count('votes between a system and itself, which are left out', match.a);
        const turn = firstOf(plain, ['turn']);
        const asked = JSON.stringify([match.a, match.b, sides ?? match.item, turn]);
        for (const [dimension, winner] of answers) {
          raters.checkFirst(asked, dimension, rater, location);
          votes.push({ ...match, turn, dimension, score: scoreOf(winner, match), rater, seconds, location });
        }
      });
    }
    notes.flush();
  }
  if (votes.length === 0 && files.length > 0) {
    const remedy = 'fill in "winner", and give a study the input that it was drawn from, under the same names';
    throw new InputError(`no row holds a vote between two known systems (${remedy})`, { file: files[0].path });
  }
  for (const vote of votes) vote.item = itemOf(vote.item);
  return votes;
}

function answersOf(fields: Json, plain: Json): (readonly [dimension: string, winner: string])[] {
  const named = firstOf(plain, ['dimension', 'criterion', 'aspect']) ?? UNNAMED_VOTES;
  const given = Object.keys(fields).flatMap((column) => {
    const [isWinner, dimension = named] = WINNER.exec(column) ?? [];
    const winner = isWinner && idOf(fields[column], column);
    return winner ? [[dimension, winner] as const] : [];
  });
  if (given.length > 0) return given;
  const chosen = OUTCOME_COLUMNS.filter((outcome) => numberOf(plain[`winner_${outcome}`]) === 1);
  if (chosen.length > 1) throw new InputError('more than one of the columns of the winner holds a 1: keep one');
  return chosen.map((outcome) => [named, outcome]);
}

function scoreOf(winner: string, { a, b }: Match): number {
  const score = SCORES.get(plainName(winner)) ?? (winner === a ? 1 : winner === b ? 0 : undefined);
  if (score === undefined) throw new InputError(`the winner must be a, b or tie, not ${quoted([winner])}`);
  return score;
}

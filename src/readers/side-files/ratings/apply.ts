import { InputError } from '../../../errors.js';
import type { Rating } from '../../../hierarchy/judgments.js';
import { type Dialog, field, type Turn } from '../../../hierarchy/levels.js';
import { groupBy } from '../../../hierarchy/units.js';
import type { Observer } from '../../../observer.js';
import type { RecordFile } from '../../containers/records.js';
import { Values } from '../../fields/values.js';
import { stemOf } from '../../io/files.js';
import { located } from '../../located.js';
import { FileNotes } from '../../notes.js';
import type { ReadOptions } from '../../options.js';
import { inParallel } from '../references.js';
import { collectRatings } from './collect.js';
import { type JudgmentReading, Raters } from './raters.js';
import { noteStrayRatings } from './strays.js';
import { CorpusTargets, KeyTargets, type Responses } from './targets.js';

/** Among fewer ratings, two raters may well agree on every one. */
const SURELY_COPIED = 16;

/** Adds ratings that were collected apart from the responses. Each row adds its raters to those already there. */
export function applyRatings(
  corpus: Responses,
  files: readonly RecordFile[],
  options: ReadOptions,
  observer: Observer,
): void {
  if (files.length === 0) return;
  const raters = new Raters(options.dropRaters);
  const ratings = ratingsFrom(files, corpus, { options, raters, observer });
  raters.checkDropped();
  for (const { of, dimension, value } of ratings) {
    const target = of as Turn | Dialog;
    const values = [...(field(target.ratings, dimension) ?? []), value];
    Object.assign(target, { ratings: { ...target.ratings, [dimension]: values } });
  }
}

/** The ratings in some files, about the turns and dialogs of a corpus if there is one. */
export function ratingsFrom(
  files: readonly RecordFile[],
  corpus: Responses | undefined,
  job: JudgmentReading,
): Rating[] {
  const lists = corpus ? files.filter(({ format }) => format === 'text') : [];
  const tables = files.filter((file) => !lists.includes(file));
  const ratings = [
    ...lists.flatMap((file) => ratingsByLine(file, corpus!, job.observer)),
    ...collectRatings(tables, corpus ? new CorpusTargets(corpus) : new KeyTargets(), job),
  ];
  if (corpus) refuseCopy(ratings);
  noteStrayRatings(ratings, job.observer);
  return ratings;
}

/** A text file has a line for each turn, and gives a dimension its name. */
function ratingsByLine({ path, records, cells }: RecordFile, corpus: Responses, observer: Observer): Rating[] {
  const notes = new FileNotes(path, observer);
  const [dimension, reader] = [stemOf(path), new Values(cells, notes)];
  const ratings: Rating[] = [];
  inParallel(corpus, records, path, (turn, { line, fields }) => {
    notes.line = line;
    const location = { file: path, line };
    for (const value of located(location, () => reader.raters(fields.text, dimension)))
      ratings.push({ of: turn, dimension, value, location });
  });
  notes.flush();
  return ratings;
}

/** A saved run keeps its ratings without the raters' names, so only the numbers show that a file was added before. */
function refuseCopy(ratings: readonly Rating[]): void {
  for (const [dimension, own] of groupBy(ratings, (rating) => rating.dimension)) {
    const overlaps = Array.from(
      groupBy(own, ({ of }) => of as Turn | Dialog),
      ([target, added]) => overlapOf(field(target.ratings, dimension) ?? [], added),
    );
    const copied = overlaps.flatMap((overlap) => overlap ?? []);
    if (overlaps.includes(undefined) || copied.length < SURELY_COPIED) continue;
    if (copied.every(({ value }) => value === copied[0].value)) continue;
    throw new InputError(
      'the input already holds these very ratings, and they would count twice (leave this file out, or give input that does not hold them)',
      { file: copied[0].location.file },
    );
  }
}

/** The first added ratings, if they repeat the last of the earlier ones. */
function overlapOf(earlier: readonly number[], added: readonly Rating[]): Rating[] | undefined {
  const first = added.slice(0, earlier.length);
  return first.every(({ value }, place) => value === earlier.at(place - first.length)) ? first : undefined;
}

import { InputError } from '../../../errors.js';
import { dialogOf, type Rated, type Rating } from '../../../hierarchy/judgments.js';
import type { RecordFile } from '../../containers/records.js';
import { quoted } from '../../fields/names.js';
import { located } from '../../located.js';
import { FileNotes } from '../../notes.js';
import type { JudgmentReading } from './raters.js';
import { type RatingRow, ratingRows } from './rows.js';
import type { Targets } from './targets.js';
import { holdsVotes } from './votes.js';

/** The ratings in some tables, each with what it is about and who gave it. */
export function collectRatings(
  files: readonly RecordFile[],
  targets: Targets,
  { options, raters, observer }: JudgmentReading,
): Rating[] {
  const collected: Rating[] = [];
  const ofDialogs = new Map<Rated, Map<string, number>>();
  const blank: string[] = [];
  let unmatched: RatingRow | undefined;
  let hasMatch = false;

  /** A file with a row for each turn may repeat a rater's rating of the dialog on each. */
  function isRepeated({ of, dimension, rater, value, location }: Rating): boolean {
    if (rater === undefined) return false;
    const known = ofDialogs.get(of) ?? new Map<string, number>();
    const key = JSON.stringify([dimension, rater]);
    const earlier = known.get(key);
    ofDialogs.set(of, known.set(key, value));
    if (earlier === undefined || earlier === value) return earlier === value;
    const problem = `the rater ${quoted([rater])} gives this dialog ${value} for ${quoted([dimension])}, but ${earlier} on an earlier row`;
    throw new InputError(`${problem} (keep one of the two)`, location);
  }

  function add(row: RatingRow, target: Rated, of: Rated, given: RatingRow['ratings'] = {}): void {
    const { seconds, location } = row;
    for (const [dimension, values] of Object.entries(given)) {
      // A list holds the ratings of several people, whoever entered the row.
      const rater = values.length === 1 ? row.rater : undefined;
      raters.checkFirst(target, given === row.ratings ? dimension : `dialog_rating.${dimension}`, rater, location);
      for (const value of values) {
        const rating = { of, dimension, value, rater, seconds, location };
        if (of === target || !isRepeated(rating)) collected.push(rating);
      }
    }
  }

  for (const file of files) {
    const notes = new FileNotes(file.path, observer);
    let isBlank = true;
    for (const row of ratingRows(file, options, notes)) {
      const { key, ratings, dialogRatings, location } = row;
      if (!(ratings ?? dialogRatings)) continue;
      isBlank = false;
      if (!raters.keeps(row.rater)) continue;
      const target = located(location, () => targets.find(key));
      if (!target) {
        unmatched ??= row;
        const name = [key.system, key.dialog ?? key.id ?? key.item, key.turn].filter((part) => part !== undefined);
        notes.count('rows that match no turn or dialog', name.join(' '));
        continue;
      }
      hasMatch = true;
      add(row, target, target, ratings);
      add(row, target, dialogOf(target), dialogRatings);
    }
    if (isBlank) blank.push(file.path);
    notes.flush();
  }
  if (blank.length > 0 && blank.length === files.length) {
    const remedy = holdsVotes(files[0].records[0].fields)
      ? 'these are votes, which "dialeval ratings" counts'
      : 'fill them in, or name them with --rating-columns';
    throw new InputError(`no column holds ratings: ${remedy}`, { file: blank[0] });
  }
  for (const path of blank) observer.note(`${path}: left out, since no column holds ratings`);
  if (unmatched && !hasMatch && targets.mismatch)
    throw new InputError(targets.mismatch(unmatched.key), { file: unmatched.location.file });
  return collected;
}

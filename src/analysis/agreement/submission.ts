import { InputError } from '../../errors.js';
import type { Turn } from '../../hierarchy/levels.js';
import { groupBy, unitsOf } from '../../hierarchy/units.js';
import type { Observer } from '../../observer.js';
import { quoted } from '../../readers/fields/names.js';
import { BASELINE, signOf, type Scorer } from './scorers.js';

export interface SubmissionRow {
  dialogue_id: string;
  score: number | null;
}

/**
 * A DSTC10 submission: for each dialog and each of the `choices`, a score in which higher is better.
 * A choice is `METRIC`, or `DIMENSION=METRIC` for a row whose id ends in a bar and the dimension.
 */
export function submissionOf(
  turns: readonly Turn[],
  scorers: readonly Scorer[],
  choices: readonly string[],
  observer: Observer,
): SubmissionRow[] {
  const chosen = (choices.length > 0 ? choices : [onlyMetric(scorers)]).map((choice) => parseChoice(choice, scorers));
  if (new Set(chosen.map(({ dimension }) => dimension)).size < chosen.length) {
    throw new InputError('--submit gives two metrics for one dimension: write each as DIMENSION=METRIC');
  }
  const dialogs = [...unitsOf(turns, 'dialog')];
  const repeated = [...groupBy(dialogs, ({ key }) => key.dialog)].find(([, members]) => members.length > 1);
  if (repeated) {
    const problem = `a submission names dialogs alone, but several are called ${quoted([repeated[0] ?? ''])}`;
    throw new InputError(`${problem}: give each its own "dialog", or submit one system at a time`);
  }
  const rows = dialogs.flatMap(({ turns: own }) =>
    chosen.map(({ scorer, dimension }) => {
      const { value } = scorer.score(own, own.length === 1, dimension);
      const { name } = own[0].dialog;
      return {
        dialogue_id: dimension === undefined ? name : `${name}|${dimension}`,
        score: value === null ? null : signOf(scorer) * value,
      };
    }),
  );
  const blanks = rows.filter(({ score }) => score === null).length;
  if (blanks > 0) observer.note(`${blanks} of the submission's ${rows.length} scores are undefined, and left blank`);
  return rows;
}

function onlyMetric(scorers: readonly Scorer[]): string {
  const others = scorers.map(({ id }) => id).filter((id) => id !== BASELINE);
  if (others.length > 1)
    throw new InputError(`a submission holds one metric: choose from ${others.join(', ')} with --submit`);
  return others[0] ?? BASELINE;
}

function parseChoice(choice: string, scorers: readonly Scorer[]): { scorer: Scorer; dimension?: string } {
  const split = choice.lastIndexOf('=');
  const scorer = scorers.find(({ id }) => id === choice.slice(split + 1).trim());
  if (scorer) return { scorer, dimension: split < 0 ? undefined : choice.slice(0, split).trim() };
  throw new InputError(`--submit ${choice} names none of the metrics: ${scorers.map(({ id }) => id).join(', ')}`);
}

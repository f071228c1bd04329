import type { Rating, Vote } from '../../hierarchy/judgments.js';
import { groupBy } from '../../hierarchy/units.js';
import type { Observer } from '../../observer.js';
import { quoted } from '../../readers/fields/names.js';
import { type Alphas, alphasOf, ordinalAlphaInterval } from '../../stats/alpha.js';
import type { Bounds } from '../../stats/correlation-tests.js';
import { type AnsweredQuestion, questionsOf } from './questions.js';
import { type RaterRow, ratersOf } from './raters.js';
import { type StrengthRow, winsOf, type WinsRow } from './wins.js';

export interface AgreementRow extends Pick<AnsweredQuestion, 'dimension' | 'rated'> {
  alpha: Alphas;
  /** The 95% interval of the ordinal alpha. */
  ci: Bounds | null;
  /** What alpha rests on: the items with two or more ratings, and those ratings. */
  items: number;
  ratings: number;
  reason?: 'single_ratings' | 'constant_rating';
}

export interface RatingsResult {
  schema: 1;
  agreement: AgreementRow[];
  raters: RaterRow[];
  /** These two are empty without votes. */
  pairs: WinsRow[];
  rows: StrengthRow[];
  /** The raters whom the user left out. */
  dropped: string[];
  notes: string[];
  /** Rows left out under `--skip-invalid`. */
  skipped: number;
}

/** How well the raters agree, how each of them worked, and which systems the votes favour. */
export function analyseJudgments(
  ratings: readonly Rating[],
  votes: readonly Vote[],
  seed: number,
  observer: Observer,
): Pick<RatingsResult, 'agreement' | 'raters' | 'pairs' | 'rows'> {
  const questions = questionsOf(ratings, votes);
  const agreement = questions.map((question) => agreementOn(question, seed));
  const single = agreement.filter(({ reason, rated }) => reason === 'single_ratings' && rated !== 'pair');
  if (single.length > 0) {
    observer.note(
      `No item has two ratings for ${quoted(single.map(({ dimension }) => dimension))}, so agreement cannot be measured. Give each rater's ratings on rows of their own, or a list of ratings in each cell.`,
    );
  }
  const raters = ratersOf(questions);
  const careless = raters.filter((row) => row.careless).map(({ rater }) => rater);
  if (careless.length > 0)
    observer.note(
      `These raters look careless, and still count: ${quoted(careless)} (--drop-raters leaves raters out).`,
    );
  const wins = Array.from(groupBy(votes, ({ dimension }) => dimension).values(), (own) => winsOf(own, seed, observer));
  return { agreement, raters, pairs: wins.flatMap(({ pairs }) => pairs), rows: wins.flatMap(({ rows }) => rows) };
}

function agreementOn({ dimension, rated, units }: AnsweredQuestion, seed: number): AgreementRow {
  const pairable = units.filter(({ length }) => length > 1);
  const clusters = Array.from(groupBy(pairable, ([{ cluster }]) => cluster).values(), (own) =>
    own.map((unit) => unit.map(({ value }) => value)),
  );
  const alpha = alphasOf(clusters.flat());
  return {
    dimension,
    rated,
    alpha,
    ci: ordinalAlphaInterval(clusters, seed),
    items: pairable.length,
    ratings: pairable.reduce((sum, { length }) => sum + length, 0),
    ...(alpha.nominal === null && { reason: pairable.length === 0 ? 'single_ratings' : 'constant_rating' }),
  };
}

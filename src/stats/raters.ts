import { meanOf, spearman } from './correlation.js';

/** One number per rater. */
type Rated = readonly number[];

/** Spearman's rho between each rating and the mean of the same item's other ratings. */
export function raterAgainstRest(items: readonly Rated[]): number | null {
  const own: number[] = [];
  const rest: number[] = [];
  for (const ratings of items.filter((item) => item.length > 1)) {
    const total = ratings.reduce((sum, rating) => sum + rating);
    for (const rating of ratings) {
      own.push(rating);
      rest.push((total - rating) / (ratings.length - 1));
    }
  }
  return spearman(own, rest);
}

/**
 * The share of the variance between units' mean ratings that is not the raters' disagreement, from 0 to 1.
 * A unit's rating is the mean of its items' means. With one item per unit and equally many raters, this is ICC(1,k)
 * of Shrout and Fleiss (1979). `null` if no item has two ratings, or all units are rated alike.
 */
export function reliability(units: readonly (readonly Rated[])[]): number | null {
  let [squares, df] = [0, 0];
  for (const ratings of units.flat()) {
    const mean = meanOf(ratings);
    for (const rating of ratings) squares += (rating - mean) ** 2;
    df += ratings.length - 1;
  }
  const means = units.map((items) => meanOf(items.map(meanOf)));
  if (df === 0 || means.every((mean) => mean === means[0])) return null;
  const grandMean = meanOf(means);
  const between = means.reduce((sum, mean) => sum + (mean - grandMean) ** 2, 0) / (means.length - 1);
  const noiseShares = units.map((items) => meanOf(items.map((ratings) => 1 / ratings.length)) / items.length);
  return Math.max(0, 1 - ((squares / df) * meanOf(noiseShares)) / between);
}

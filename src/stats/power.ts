/** The smallest effects that a two-sided test at some level finds as often as `POWER` says. `null` where there is none. */
import { normalQuantile, tQuantile } from './distributions.js';
import { POWER } from './student.js';

/**
 * The difference between two systems' mean ratings of the same items. It assumes that single ratings have a standard
 * deviation of a quarter of the scale's range, of whose square half is the raters' noise, and that the systems' ratings
 * of an item are uncorrelated.
 */
export function detectableRating(items: number, raters: number, range: number, level: number): number | null {
  // A paired permutation test cannot give a smaller p than this.
  if (2 / 2 ** items >= level) return null;
  const deviationOfDifferences = (range / 4) * Math.sqrt(1 + 1 / raters);
  const errors = tQuantile(1 - level / 2, items - 1) + tQuantile(POWER, items - 1);
  return (errors * deviationOfDifferences) / Math.sqrt(items);
}

/** The share of items won, where none is tied, by the normal approximation to the sign test with a continuity correction. */
export function detectableWinShare(items: number, level: number): number | null {
  const share = 0.5 + (normalQuantile(1 - level / 2) + normalQuantile(POWER)) / (2 * Math.sqrt(items)) + 0.5 / items;
  return share < 1 ? share : null;
}

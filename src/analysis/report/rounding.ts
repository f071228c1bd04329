import type { Score } from './data.js';

/** Six significant digits are more than a page shows, and keep it small. */
export function rounded(value: Score): Score {
  return value === null || Number.isNaN(value) ? null : Number(value.toPrecision(6));
}

/** The bins of a histogram. The browser's code shares this, so that a bar leads to exactly the turns that it counts. */
import type { Bins } from './data.js';

export const BINS = 30;
/** The share of the values at each end that may not stretch the axis. */
const OUTLIERS = 0.005;

export function binsFor(values: Float64Array): Bins | undefined {
  const sorted = values.filter((value) => !Number.isNaN(value)).sort();
  if (sorted.length === 0) return undefined;
  // A metric that is 0 or 1 keeps both on its axis, even where only one occurs.
  if (sorted.every((value) => value === 0 || value === 1)) return { start: -0.5, width: 1, exact: [0, 1] };
  const trimmed = Math.floor(OUTLIERS * sorted.length);
  const cut = sorted[trimmed] === sorted[sorted.length - 1 - trimmed] ? 0 : trimmed;
  const [least, most] = [sorted[cut], sorted[sorted.length - 1 - cut]];
  // Bins of a fractional width would hold unequal numbers of whole values.
  const isWhole = least === most || sorted.every(Number.isInteger);
  const width = isWhole ? Math.ceil((most - least + 1) / BINS) : (most - least) / (BINS - 1);
  const isExact = isWhole && width === 1 && sorted[0] === least && sorted.at(-1) === most;
  return { start: least - (isWhole ? 1 : width) / 2, width, exact: isExact ? [least, most] : undefined };
}

export function binOf(value: number, { start, width }: Bins): number {
  return Math.max(0, Math.min(BINS - 1, Math.floor((value - start) / width)));
}

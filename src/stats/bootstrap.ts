import { quantile, sampleStandardDeviation } from 'simple-statistics';
import { meanOf } from './correlation.js';

const RESAMPLES = 2000;

/** How a statistic varies between resamples. `low` and `high` enclose the middle 95%. */
export interface Spread {
  low: number;
  high: number;
  mean: number;
  deviation: number;
}

/**
 * Draws the rows of a table with replacement, and takes a statistic of their column sums. `table` holds row after row.
 * Resamples whose statistic is NaN are left out; if most are, there is no result.
 *
 * Drawing rows cannot show events that the table is too small to hold. Where `rare` names columns that count such events, each of some size,
 * the rows get random weights instead (Rubin 1981), and those columns gain the half event of Jeffreys' prior.
 */
export function bootstrapSums(
  table: Float64Array,
  width: number,
  statistic: (sums: Float64Array) => number,
  random: () => number,
  rare: readonly (readonly [column: number, size: number])[] = [],
): Spread | null {
  const rows = table.length / width;
  const sums = new Float64Array(width);
  const values: number[] = [];
  const exponential = (): number => -Math.log(1 - random());
  for (let resample = 0; resample < RESAMPLES; resample++) {
    sums.fill(0);
    for (let draw = 0; draw < rows; draw++) {
      const start = (rare.length > 0 ? draw : Math.floor(random() * rows)) * width;
      const weight = rare.length > 0 ? exponential() : 1;
      for (let slot = 0; slot < width; slot++) sums[slot] += weight * table[start + slot];
    }
    // This product has a gamma distribution of shape one half.
    for (const [slot, size] of rare) sums[slot] += size * exponential() * Math.cos(Math.PI * random()) ** 2;
    const value = statistic(sums);
    if (Number.isFinite(value)) values.push(value);
  }
  if (values.length <= RESAMPLES / 2) return null;
  // With hardly any events the truth cannot lie above the interval, so all of the error is allowed below it.
  const total = (slot: number): number =>
    table.reduce((sum, count, at) => (at % width === slot ? sum + count : sum), 0);
  const hasHardlyAny = rare.some(([slot, size]) => total(slot) <= 2 * size);
  const [low, high] = quantile(values, [hasHardlyAny ? 0.05 : 0.025, 0.975]);
  return { low, high, mean: meanOf(values), deviation: sampleStandardDeviation(values) };
}

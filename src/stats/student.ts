import { normalQuantile, tQuantile, tTwoSided } from './distributions.js';

/** How often a test should find an effect of the size that it is planned for. */
export const POWER = 0.8;

/**
 * The one-sided p of Student's paired test that a sum of differences is above 0. `size` is the root of the sum of their
 * squares. With no spread at all, any sum above 0 is certain.
 */
export function studentP(sum: number, size: number, units: number): number {
  if (sum === 0) return 0.5;
  const error = Math.sqrt((Math.max(0, size ** 2 - sum ** 2 / units) * units) / (units - 1));
  return oneSided(error > 0 ? tTwoSided(sum / error, units - 1) : 0, sum);
}

/** A two-sided p as the one-sided p that the difference is above 0, where the test treats both sides alike. */
export function oneSided(p: number, difference: number): number {
  return difference > 0 ? p / 2 : 1 - p / 2;
}

/** The units with which that test finds a mean of `effect` standard deviations four times in five (Guenther 1981). */
export function unitsNeeded(effect: number, level: number): number {
  const z = normalQuantile(1 - level);
  return Math.ceil(((z + normalQuantile(POWER)) / effect) ** 2 + z ** 2 / 2);
}

/** The mean of the differences, in standard deviations, that gives a one-sided p. */
export function effectBehind(p: number, units: number): number {
  return tQuantile(1 - p, units - 1) / Math.sqrt(units);
}

import { tTwoSided } from './distributions.js';

/** A standard error, and the number of independent units behind it, which need not be whole. */
export interface StandardError {
  error: number;
  units: number;
}

/**
 * The two-sided p of Welch's test for a difference between independent estimates. It is never below what a permutation
 * test could give, so that a few units that happen to agree prove nothing.
 */
export function welchTest(difference: number, a: StandardError, b: StandardError): number {
  if (difference === 0) return 1;
  const variance = a.error ** 2 + b.error ** 2;
  const freedom = variance ** 2 / (a.error ** 4 / (a.units - 1) + b.error ** 4 / (b.units - 1));
  const p = variance > 0 ? tTwoSided(difference / Math.sqrt(variance), freedom) : 0;
  let least = 2;
  for (let chosen = 1; chosen <= Math.min(a.units, b.units); chosen++) {
    least *= chosen / (Math.max(a.units, b.units) + chosen);
  }
  return Math.min(1, Math.max(p, least));
}

import { tTwoSided } from './distributions.js';

/** Resamples between looks at whether the answer is clear. */
const STEP = 100;
/** A tail probability so small that more resamples could not matter, even after correcting for a million pairs. */
const CLEAR = 1e-8;
/** A normal curve has 3. Far more means rare jumps, as in a statistic of ranks, of which that curve says nothing. */
const HIGHEST_KURTOSIS = 4.5;

export interface SwapTest {
  /** Two-sided. */
  p: number;
  /** The standard deviation of the difference when the two sides are alike. */
  deviation: number;
}

/**
 * A paired permutation test. `difference` gives the first side's statistic minus the second's, once the units marked 1
 * have changed sides; swaps for which it is NaN are left out. Differences within `noise` count as equal.
 *
 * Few units are swapped in every way. Otherwise sampling stops once enough swaps were as extreme as the data (Besag and
 * Clifford, 1991), or at `resamples`. If none was, p is read from the tail of a curve fitted to the swaps, since a
 * correction for thousands of pairs needs values that counting cannot reach.
 */
export function swapTest(
  units: number,
  difference: (swapped: Uint8Array) => number,
  { resamples, noise, random }: { resamples: number; noise: number; random: () => number },
): SwapTest {
  const swapped = new Uint8Array(units);
  const observed = Math.abs(difference(swapped));
  if (units === 0 || Number.isNaN(observed)) return { p: 1, deviation: 0 };

  let count = 0;
  let extreme = 0;
  let squares = 0;
  let fourths = 0;
  const tally = (): void => {
    const value = Math.abs(difference(swapped));
    if (Number.isNaN(value)) return;
    count++;
    if (value >= observed - noise) extreme++;
    squares += value ** 2;
    fourths += value ** 4;
  };
  const deviation = (): number => Math.sqrt(squares / Math.max(1, count));

  // Swapping every unit only turns the sign, so the last may stay where it is.
  const ways = 2 ** (units - 1);
  if (ways <= 4 * resamples) {
    for (let way = 0; way < ways; way++) {
      for (let unit = 0; unit < units; unit++) swapped[unit] = (way >> unit) & 1;
      tally();
    }
    return { p: extreme / count, deviation: deviation() };
  }

  const tail = (): number =>
    (count * fourths) / squares ** 2 < HIGHEST_KURTOSIS ? tTwoSided(observed / deviation(), count) : 1;
  for (let done = 0; done < resamples; done += STEP) {
    for (let step = 0; step < STEP; step++) {
      flipCoins(swapped, random);
      tally();
    }
    if (extreme >= resamples / 50 || (extreme === 0 && tail() < CLEAR)) break;
  }
  const counted = (extreme + 1) / (count + 1);
  return { p: Math.max(1 / ways, extreme > 0 ? counted : Math.min(counted, tail())), deviation: deviation() };
}

function flipCoins(coins: Uint8Array, random: () => number): void {
  let bits = 0;
  for (let coin = 0; coin < coins.length; coin++) {
    if (coin % 32 === 0) bits = (random() * 2 ** 32) | 0;
    coins[coin] = (bits >> (coin % 32)) & 1;
  }
}

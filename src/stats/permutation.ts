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
 * A paired permutation test. `difference` gives the first side's statistic minus the second's, once some units have
 * changed sides: those whose bit is set, eight to a byte from the lowest. Swaps for which it is NaN are left out,
 * and differences within `noise` count as equal.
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
  const words = new Uint32Array(Math.ceil(units / 32));
  const swapped = new Uint8Array(words.buffer);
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
    squares += value * value;
    fourths += value * value * value * value;
  };
  const deviation = (): number => Math.sqrt(squares / Math.max(1, count));

  // Swapping every unit only turns the sign, so the last may stay where it is.
  const ways = 2 ** (units - 1);
  if (ways <= 4 * resamples) {
    for (let way = 0; way < ways; way++) {
      for (let byte = 0; byte < swapped.length; byte++) swapped[byte] = way >> (8 * byte);
      tally();
    }
    return { p: extreme / count, deviation: deviation() };
  }

  const tail = (): number =>
    (count * fourths) / squares ** 2 < HIGHEST_KURTOSIS ? tTwoSided(observed / deviation(), count) : 1;
  for (let done = 0; done < resamples; done += STEP) {
    for (let step = 0; step < STEP; step++) {
      for (let word = 0; word < words.length; word++) words[word] = random() * 2 ** 32;
      tally();
    }
    if (extreme >= resamples / 50 || (extreme === 0 && tail() < CLEAR)) break;
  }
  const counted = (extreme + 1) / (count + 1);
  return { p: Math.max(1 / ways, extreme > 0 ? counted : Math.min(counted, tail())), deviation: deviation() };
}

/** 1 if a unit has changed sides, and otherwise 0. */
export function sideOf(swapped: Uint8Array, unit: number): number {
  return (swapped[unit >> 3] >> (unit & 7)) & 1;
}

/**
 * Adds up the sums of two sides under any swap. `table` has a row for each unit, with `width` sums of the first side and
 * then of the second, and a last row that never moves. The 256 ways to swap each eight units are added up once.
 * Nothing is subtracted, which would leave rounding where a sum should be exactly 0.
 */
export class SwappedSums {
  private readonly bytes: number;
  private readonly ways: Float64Array;
  private readonly fixed: Float64Array;

  constructor(
    table: Float64Array,
    private readonly width: number,
  ) {
    const units = table.length / (2 * width) - 1;
    this.bytes = Math.ceil(units / 8);
    this.fixed = table.subarray(2 * units * width);
    const ways = (this.ways = new Float64Array(this.bytes * 256 * width));
    for (let unit = 0; unit < 8 * this.bytes; unit++) {
      const start = (unit >> 3) * 256 * width;
      const known = width << (unit & 7);
      for (let slot = 0; slot < width; slot++) {
        const stays = unit < units ? table[2 * unit * width + slot] : 0;
        const moves = unit < units ? table[(2 * unit + 1) * width + slot] : 0;
        for (let at = start + slot; at < start + known; at += width) {
          ways[at + known] = ways[at] + moves;
          ways[at] += stays;
        }
      }
    }
  }

  /** Fills `sums` with those of side 0 or 1. */
  of(side: number, swapped: Uint8Array, sums: Float64Array): Float64Array {
    const { bytes, ways, width, fixed } = this;
    const flip = 255 * side;
    for (let slot = 0; slot < width; slot++) {
      let sum = fixed[side * width + slot];
      for (let byte = 0; byte < bytes; byte++) sum += ways[(256 * byte + (swapped[byte] ^ flip)) * width + slot];
      sums[slot] = sum;
    }
    return sums;
  }
}

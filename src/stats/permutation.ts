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
  /**
   * Where every swap was tried: the part of the difference that is a sum over the units. For a mean that is all of it.
   */
  additive?: number;
}

/**
 * A paired permutation test. `differences` gives the first side's statistic minus the second's after each of some swaps,
 * in which some units have changed sides: those whose bit is set, eight to a byte from the lowest, in whole words of four bytes. Swaps for which it is NaN are left out,
 * and differences within `noise` count as equal.
 *
 * Few units are swapped in every way. Otherwise sampling stops once enough swaps were as extreme as the data (Besag and
 * Clifford, 1991), or at `resamples`. If none was, p is read from the tail of a curve fitted to the swaps, since a
 * correction for thousands of pairs needs values that counting cannot reach.
 */
export function swapTest(
  units: number,
  differences: (swaps: readonly Uint8Array[]) => number[],
  { resamples, noise, random }: { resamples: number; noise: number; random: () => number },
): SwapTest {
  const words = Math.ceil(units / 32);
  const swapsOf = (count: number, wordAt: (place: number) => number): Uint8Array[] => {
    const all = new Uint32Array(count * words);
    for (let place = 0; place < all.length; place++) all[place] = wordAt(place);
    return Array.from({ length: count }, (_, swap) => new Uint8Array(all.buffer, 4 * words * swap, 4 * words));
  };
  const observed = Math.abs(differences(swapsOf(1, () => 0))[0]);
  if (units === 0 || Number.isNaN(observed)) return { p: 1, deviation: 0 };

  let count = 0;
  let extreme = 0;
  let squares = 0;
  let fourths = 0;
  const tally = (difference: number): void => {
    const value = Math.abs(difference);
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
    let additive = 0;
    differences(swapsOf(ways, (way) => way)).forEach((difference, way) => {
      tally(difference);
      additive += (difference || 0) * (units - 2 * way.toString(2).replaceAll('0', '').length);
    });
    return { p: extreme / count, deviation: deviation(), additive: additive / count };
  }

  const tail = (): number =>
    (count * fourths) / squares ** 2 < HIGHEST_KURTOSIS ? tTwoSided(observed / deviation(), count) : 1;
  for (let done = 0; done < resamples; done += STEP) {
    differences(swapsOf(STEP, () => random() * 2 ** 32)).forEach(tally);
    if (extreme >= resamples / 50 || (extreme === 0 && tail() < CLEAR)) break;
  }
  const counted = (extreme + 1) / (count + 1);
  return { p: Math.max(1 / ways, extreme > 0 ? counted : Math.min(counted, tail())), deviation: deviation() };
}

/** 1 if a unit has changed sides, and otherwise 0. */
export function sideOf(swapped: Uint8Array, unit: number): number {
  return (swapped[unit >> 3] >> (unit & 7)) & 1;
}

/** A sum that is below this share of its terms' size is 0 but for rounding. */
const ROUNDING = 1e-13;

/**
 * Adds up the sums of two sides under any swap. `table` has a row for each unit, with `width` sums of the first side and
 * then of the second, and a last row that never moves. The 256 ways to swap each eight units are added up once.
 */
export class SwappedSums {
  private readonly bytes: number;
  private readonly ways: Float64Array;
  private readonly fixed: Float64Array;
  /** For each sum, that of both sides together, and the same without signs. */
  private readonly totals: Float64Array;
  private readonly sizes: Float64Array;

  constructor(
    table: Float64Array,
    private readonly width: number,
  ) {
    const units = table.length / (2 * width) - 1;
    this.bytes = 4 * Math.ceil(units / 32);
    this.fixed = table.subarray(2 * units * width);
    [this.totals, this.sizes] = [new Float64Array(width), new Float64Array(width)];
    for (let at = 0; at < table.length; at++) {
      this.totals[at % width] += table[at];
      this.sizes[at % width] += Math.abs(table[at]);
    }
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

  /** A statistic of the first side's sums and of the second's, after each swap. */
  of(swaps: readonly Uint8Array[], statistic: (sums: Float64Array) => number): [number, number][] {
    const { width, totals, sizes } = this;
    const all = this.ofFirstSide(swaps);
    const [first, second] = [new Float64Array(width), new Float64Array(width)];
    return swaps.map((_, swap) => {
      for (let slot = 0; slot < width; slot++) {
        first[slot] = all[swap * width + slot];
        const rest = totals[slot] - first[slot];
        second[slot] = Math.abs(rest) < ROUNDING * sizes[slot] ? 0 : rest;
      }
      return [statistic(first), statistic(second)];
    });
  }

  /** Most of a leaderboard's time is spent here. Taking 32 units for all the swaps keeps their sums in the processor's cache. */
  private ofFirstSide(swaps: readonly Uint8Array[]): Float64Array {
    const { bytes, ways, width, fixed } = this;
    const sums = new Float64Array(swaps.length * width);
    for (let at = 0; at < sums.length; at++) sums[at] = fixed[at % width];
    for (let byte = 0; byte < bytes; byte += 4) {
      for (let swap = 0; swap < swaps.length; swap++) {
        const swapped = swaps[swap];
        const a = (256 * byte + swapped[byte]) * width;
        const b = (256 * byte + 256 + swapped[byte + 1]) * width;
        const c = (256 * byte + 512 + swapped[byte + 2]) * width;
        const d = (256 * byte + 768 + swapped[byte + 3]) * width;
        const to = swap * width;
        for (let slot = 0; slot < width; slot++)
          sums[to + slot] += ways[a + slot] + ways[b + slot] + ways[c + slot] + ways[d + slot];
      }
    }
    return sums;
  }
}

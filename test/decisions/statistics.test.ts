import { describe, expect, test } from '@jest/globals';
import { bootstrapSums } from '../../src/stats/bootstrap.js';
import { holm } from '../../src/stats/holm.js';
import { sideOf, SwappedSums, swapTest } from '../../src/stats/permutation.js';
import { seededRandom, shuffledIndices } from '../../src/stats/random.js';
import { subsampledError } from '../../src/stats/subsample.js';
import { welchTest } from '../../src/stats/welch.js';

const signFlips = (differences) =>
  swapTest(
    differences.length,
    (swaps) => swaps.map((swapped) => differences.reduce((sum, d, unit) => sum + (sideOf(swapped, unit) ? -d : d), 0)),
    {
      resamples: 10_000,
      noise: 1e-12,
      random: seededRandom(0),
    },
  ).p;
const wins = (won, of) => Array.from({ length: of }, (_, place) => (place < won ? 1 : -1));

describe('the random generator', () => {
  test('repeats for a seed, and differs between seeds', () => {
    const draws = (seed) => Array.from({ length: 5 }, seededRandom(seed));
    expect(draws(7)).toEqual(draws(7));
    expect(new Set([0, 1, 2 ** 32].flatMap(draws)).size).toBe(15);
  });

  test('shuffles evenly', () => {
    const random = seededRandom(1);
    const counts = {};
    for (let round = 0; round < 6000; round++) {
      const order = shuffledIndices(3, random).join('');
      counts[order] = (counts[order] ?? 0) + 1;
    }
    expect(Object.keys(counts).sort()).toEqual(['012', '021', '102', '120', '201', '210']);
    for (const count of Object.values(counts)) expect(Math.abs(count - 1000)).toBeLessThan(100);
  });
});

describe('the permutation test', () => {
  test("is exact on Darwin's fifteen pairs of plants, for which Fisher counted 1,726 of 32,768", () => {
    expect(signFlips([49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48])).toBe(1726 / 32768);
  });

  test('cannot find five units significant', () => {
    expect(signFlips([9, 9, 9, 9, 9])).toBe(2 / 32);
  });

  // scipy.stats.binomtest(won, of).pvalue
  test.each([
    [60, 100, 0.0568879, 1.2],
    [65, 100, 0.0035176, 1.5],
    [1105, 2000, 2.9e-6, 3],
  ])('agrees with the sign test on %i wins of %i', (won, of, expected, factor) => {
    expect(Math.abs(Math.log(signFlips(wins(won, of)) / expected))).toBeLessThan(Math.log(factor));
  });

  test('adds up both sides of a swap', () => {
    // Unit u holds [2^u, 1] on the first side and [0, 2] on the second; the last row stays.
    const table = Float64Array.from(
      [...Array(10).keys()].flatMap((unit) => [2 ** unit, 1, 0, 2]).concat(0.5, 0, 0.25, 0),
    );
    const [sides] = new SwappedSums(table, 2).of([Uint8Array.of(0b101, 0b11111110, 0, 0)], (sums) => [...sums]);
    expect(sides).toEqual([
      [1023 - 517 + 0.5, 13],
      [517 + 0.25, 17],
    ]);
  });

  test('reads no tail from a statistic that moves in rare jumps', () => {
    const jump = (swapped) => ([0, 255].includes(swapped[0]) ? 1 : 0);
    const { p } = swapTest(100, (swaps) => swaps.map(jump), { resamples: 10_000, noise: 0, random: seededRandom(3) });
    expect(p).toBeCloseTo(2 / 256, 2);
  });
});

test("Holm's correction steps down, never falls, and passes over what was not tested", () => {
  const adjusted = holm([0.01, 0.04, null, 0.03, 0.005]);
  expect(adjusted.map((p) => p && +p.toFixed(10))).toEqual([0.03, 0.06, null, 0.06, 0.02]);
});

test("Welch's test matches SciPy, and trusts no agreement of two dialogs", () => {
  // scipy.stats.ttest_ind_from_stats(1, 1, 16, 0, 2, 25, equal_var=False)
  expect(welchTest(1, { error: 0.25, units: 16 }, { error: 0.4, units: 25 })).toBeCloseTo(0.0407196361893243, 9);
  expect(welchTest(1, { error: 0, units: 2 }, { error: 0, units: 2 })).toBeCloseTo(2 / 6, 12);
});

describe('the standard error of a mean', () => {
  const numbers = (count) => Array.from({ length: count }, (_, place) => place);
  const exact = (count) => Math.sqrt((count + 1) / 12);

  test('by the bootstrap', () => {
    const { deviation } = bootstrapSums(Float64Array.from(numbers(200)), 1, ([sum]) => sum / 200, seededRandom(0));
    expect(deviation / exact(200)).toBeCloseTo(1, 1);
  });

  test.each([10, 202])('by subsampling %i units', (count) => {
    const mean = (units) => units.reduce((sum, unit) => sum + unit) / units.length;
    expect(
      Math.abs(subsampledError(count, (samples) => samples.map(mean), seededRandom(0)) / exact(count) - 1),
    ).toBeLessThan(0.1);
  });
});

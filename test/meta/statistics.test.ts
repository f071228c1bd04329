import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { correlationsOf, differenceOf } from '../../src/analysis/agreement/statistics.js';
import { spearmanInterval, williamsP } from '../../src/stats/correlation-tests.js';
import { countPairs, kendall, pearson, ranks, spearman } from '../../src/stats/correlation.js';
import { fQuantile, tQuantile, tTwoSided } from '../../src/stats/distributions.js';
import { raterAgainstRest, reliability } from '../../src/stats/raters.js';
import { intraclass, varianceComponents } from '../../src/stats/variance.js';
import { normals, REFERENCE, times } from './simulation.js';

describe('correlations', () => {
  test('tied values share their mean rank', () => {
    expect([...ranks([5, 1, 5, 3, 5])]).toEqual([4, 1, 4, 2, 4]);
  });

  test.each([pearson, spearman, kendall])('%p is null for a constant, single or empty list', (correlation) => {
    expect([correlation([0.1, 0.1, 0.1], [1, 2, 3]), correlation([1], [2]), correlation([], [])]).toEqual([
      null,
      null,
      null,
    ]);
  });

  test('the fast count of pairs equals looking at each pair', () => {
    const small = fc.integer({ min: 0, max: 5 });
    const agrees = fc.property(fc.array(fc.tuple(small, small)), (items) => {
      const products = items.flatMap(([x, y], i) => items.slice(0, i).map(([u, v]) => (x - u) * (y - v)));
      expect(
        countPairs(
          items.map(([x]) => x),
          items.map(([, y]) => y),
        ),
      ).toMatchObject({
        concordant: products.filter((product) => product > 0).length,
        discordant: products.filter((product) => product < 0).length,
      });
    });
    fc.assert(agrees, { seed: 1 });
  });

  test('a perfect order of few items has a wide interval', () => {
    expect(spearmanInterval(1, 3)).toEqual([-1, 1]);
    // One swap among five gives rho = .9.
    expect(spearmanInterval(1, 5)).toEqual([
      expect.closeTo(Math.tanh(Math.atanh(0.9) - 1.959964 * Math.sqrt(1.405 / 2)), 6),
      1,
    ]);
  });

  test("Williams's t, worked by hand", () => {
    // The determinant is .62, so t = .1 * sqrt(102 * 1.1 / (2 * .62 * 1.02 + .45^2 * .9^3) / 1.1025) = 0.84884 on 100 df.
    expect(williamsP(0.5, 0.4, 0.1, 103)).toBeCloseTo(tTwoSided(0.84884, 100), 5);
    expect(williamsP(0.5, 0.5, 1, 103)).toBe(1);
  });

  test('quantiles match printed tables', () => {
    expect([tQuantile(0.975, 10), tQuantile(0.025, 1), fQuantile(0.975, 3, 10)]).toEqual(
      [2.228, -12.706, 4.826].map((value) => expect.closeTo(value, 3)),
    );
  });
});

describe('rated turns that share a dialog', () => {
  const [ROUNDS, DIALOGS, TURNS] = [1000, 40, 6];
  const clusters = Float64Array.from(times(DIALOGS * TURNS, (turn) => Math.floor(turn / TURNS)));

  /** Variance 1, of which the dialog gives 64%. */
  function variable(normal) {
    const ofDialogs = times(DIALOGS, normal);
    return clusters.map((dialog) => 0.8 * ofDialogs[dialog] + 0.6 * normal());
  }

  const metricOf = (ratings, normal) => variable(normal).map((noise, turn) => 0.6 * ratings[turn] + 0.8 * noise);

  test('the interval covers the truth, where one for independent turns does not', () => {
    const normal = normals(1);
    const truth = (6 / Math.PI) * Math.asin(0.6 / 2);
    const covers = ([low, high]) => Number(low <= truth && truth <= high) / ROUNDS;
    let [byDialog, byTurn] = [0, 0];
    for (let round = 0; round < ROUNDS; round++) {
      const ratings = variable(normal);
      const { ci, spearman: rho, n } = correlationsOf(metricOf(ratings, normal), { ratings, clusters });
      byDialog += covers(ci);
      byTurn += covers(spearmanInterval(rho, n));
    }
    expect(byDialog).toBeGreaterThanOrEqual(0.92);
    expect(byDialog).toBeLessThanOrEqual(0.98);
    expect(byTurn).toBeLessThan(0.85);
  });

  test('two equally good metrics are told apart at most 7% of the time', () => {
    const normal = normals(2);
    const ps = times(ROUNDS, () => {
      const ratings = variable(normal);
      return differenceOf(metricOf(ratings, normal), metricOf(ratings, normal), { ratings, clusters }).p;
    });
    const rejected = ps.filter((p) => p < 0.05).length / ROUNDS;
    expect(rejected).toBeLessThanOrEqual(0.07);
    expect(rejected).toBeGreaterThan(0.02);
  });
});

describe('raters and variance', () => {
  test.each(REFERENCE.intraclass)(
    "the ICC, its interval and the raters' reliability match pingouin (%#)",
    (expected) => {
      expect(intraclass(expected.groups)).toEqual({
        icc: expect.closeTo(expected.icc, 9),
        ci: expected.ci.map((bound) => expect.closeTo(bound, 9)),
      });
      expect(reliability(expected.groups.map((ratings) => [ratings]))).toBeCloseTo(expected.icc_of_mean, 9);
    },
  );

  test('groups of unequal size, worked by hand', () => {
    // Mean squares 19.2 between and 10/3 within, and an effective size of 2.4.
    const [between, within] = [(19.2 - 10 / 3) / 2.4, 10 / 3];
    expect(
      intraclass([
        [1, 3],
        [4, 6, 8],
      ]).icc,
    ).toBeCloseTo(between / (between + within), 12);
    expect(varianceComponents([1, 3, 4, 6, 8], [[...'aabbb']])).toEqual([
      { groups: 2, variance: expect.closeTo(between, 12) },
      { groups: 5, variance: expect.closeTo(within, 12) },
    ]);
  });

  test('agreement needs two raters', () => {
    expect([raterAgainstRest([[1], [2]]), reliability([[[1]], [[2]]])]).toEqual([null, null]);
    expect(raterAgainstRest([[1, 1], [2, 2], [5], [3, 3]])).toBe(1);
  });
});

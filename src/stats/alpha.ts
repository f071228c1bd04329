/** Krippendorff's alpha (Krippendorff 2011): 1 minus the disagreement within units over that between any two ratings. */
import type { Bounds } from './correlation-tests.js';
import { tQuantile } from './distributions.js';
import { seededRandom, shuffledIndices } from './random.js';

/** The ratings that one thing got, in any number. A unit with a single rating plays no part. */
export type RatedUnit = readonly number[];

export type Alphas = Record<'nominal' | 'ordinal' | 'interval', number | null>;

/** The jackknife leaves out one of at most this many groups at a time, so that its time is linear in the ratings. */
const JACKKNIFE_GROUPS = 200;

/** Units whose ratings are places in the sorted list of distinct `values`. */
interface Coded {
  units: number[][];
  values: readonly number[];
}

/** All three are `null` where no unit has two ratings, or all ratings are the same. */
export function alphasOf(units: readonly RatedUnit[]): Alphas {
  const coded = code(units);
  return {
    nominal: nominalAlpha(coded),
    ordinal: ordinalAlpha(coded),
    interval: alphaOfPositions(coded.units, coded.values),
  };
}

/**
 * The 95% interval of the ordinal alpha, from a jackknife over clusters of units, on the scale of Fisher's z for an
 * intraclass correlation. It is `null` for fewer than three clusters, and where the clusters show no variation.
 */
export function ordinalAlphaInterval(clusters: readonly (readonly RatedUnit[])[], seed: number): Bounds | null {
  const pairable = clusters.map((units) => units.filter(isPairable)).filter((units) => units.length > 0);
  const groups = Math.min(pairable.length, JACKKNIFE_GROUPS);
  const order = shuffledIndices(pairable.length, seededRandom(seed));
  const groupOf = pairable.flatMap((units, place) => units.map(() => order[place] % groups));
  const { units, values } = code(pairable.flat());
  const alpha = ordinalAlpha({ units, values });
  if (alpha === null || groups < 3) return null;

  // Where a group holds all the ratings that differ, the raters agree on all the rest.
  const without = Array.from(
    { length: groups },
    (_, group) => ordinalAlpha({ units: units.filter((_unit, place) => groupOf[place] !== group), values }) ?? 1,
  );
  const error = Math.sqrt((squaresOf(without, (value) => value) * (groups - 1)) / groups);
  const raters = units.reduce((sum, unit) => sum + unit.length, 0) / units.length;
  const [above, below] = [1 + (raters - 1) * alpha, 1 - alpha];
  if (error < 1e-12 || above <= 0 || below <= 0) return null;
  const margin = (tQuantile(0.975, groups - 1) * error * raters) / (above * below);
  const bound = (shift: number): number => 1 - raters / ((above / below) * Math.exp(shift) + raters - 1);
  return [bound(-margin), bound(margin)];
}

const isPairable = (unit: RatedUnit): boolean => unit.length > 1;

function code(all: readonly RatedUnit[]): Coded {
  const units = all.filter(isPairable);
  const values = [...new Set(units.flat())].sort((a, b) => a - b);
  const places = new Map(values.map((value, place) => [value, place]));
  return { units: units.map((unit) => unit.map((value) => places.get(value)!)), values };
}

function countsOf({ units, values }: Coded): number[] {
  const counts = values.map(() => 0);
  for (const unit of units) for (const place of unit) counts[place]++;
  return counts;
}

function nominalAlpha(coded: Coded): number | null {
  const differingPairs = (ratings: readonly number[]): number => {
    const counts = new Map<number, number>();
    for (const rating of ratings) counts.set(rating, (counts.get(rating) ?? 0) + 1);
    return [...counts.values()].reduce((rest, count) => rest - count ** 2, ratings.length ** 2);
  };
  const all = coded.units.flat();
  const within = coded.units.reduce((sum, unit) => sum + differingPairs(unit) / (unit.length - 1), 0);
  return coded.values.length < 2 ? null : 1 - (within * (all.length - 1)) / differingPairs(all);
}

/** Krippendorff's ordinal distance between two values is the difference of their mean ranks. */
function ordinalAlpha(coded: Coded): number | null {
  let passed = 0;
  return alphaOfPositions(
    coded.units,
    countsOf(coded).map((count) => (passed += count) - count / 2),
  );
}

/** Alpha where disagreement is the squared difference of the values' positions. */
function alphaOfPositions(units: Coded['units'], positions: readonly number[]): number | null {
  const counts = countsOf({ units, values: positions });
  if (counts.filter((count) => count > 0).length < 2) return null;
  const total = counts.reduce((sum, count) => sum + count);
  const mean = counts.reduce((sum, count, place) => sum + count * positions[place], 0) / total;
  const between = counts.reduce((sum, count, place) => sum + count * (positions[place] - mean) ** 2, 0);
  const positionOf = (place: number): number => positions[place];
  const within = units.reduce((sum, unit) => sum + (squaresOf(unit, positionOf) * unit.length) / (unit.length - 1), 0);
  return 1 - (within * (total - 1)) / (between * total);
}

/** The sum of squared deviations from the mean. */
function squaresOf(items: readonly number[], valueOf: (item: number) => number): number {
  const mean = items.reduce((sum, item) => sum + valueOf(item), 0) / items.length;
  return items.reduce((sum, item) => sum + (valueOf(item) - mean) ** 2, 0);
}

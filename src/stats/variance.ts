import { isConstant, meanOf } from './correlation.js';
import { fQuantile } from './distributions.js';

export interface Component {
  /** The groups at this level. */
  groups: number;
  /** `null` where no group of the level above has two members here, whose variance then lies in that level's. */
  variance: number | null;
}

/**
 * Splits the variance of values between nested random levels, by the ANOVA method for unbalanced data (Henderson 1953,
 * method 1). `levels` gives each value's group, outermost level first. The result has one more entry: the values
 * themselves. The estimates are unbiased, so one may be negative.
 */
export function varianceComponents(values: ArrayLike<number>, levels: readonly (readonly unknown[])[]): Component[] {
  const n = values.length;
  const mean = isConstant(values) ? values[0] : meanOf(values);
  const centered = Float64Array.from(values, (value) => value - mean);
  const layers = [
    layerOf(centered, () => 0),
    ...levels.map((groups) => layerOf(centered, (i) => groups[i])),
    { groups: n, sizeAt: new Uint32Array(n).fill(1), squares: centered.reduce((sum, value) => sum + value ** 2, 0) },
  ];
  // The factor of an inner level's variance in the expected squares of an outer one.
  const factor = (outer: number, inner: number): number =>
    layers[inner].sizeAt.reduce((sum, size, i) => sum + size / layers[outer].sizeAt[i], 0);

  const components: Component[] = [];
  for (let level = layers.length - 1; level > 0; level--) {
    const { groups, squares } = layers[level];
    const fromInside = components.reduce(
      (sum, { variance }, below) =>
        sum + (variance ?? 0) * (factor(level, level + 1 + below) - factor(level - 1, level + 1 + below)),
      0,
    );
    const variance = (squares - layers[level - 1].squares - fromInside) / (n - factor(level - 1, level));
    components.unshift({ groups, variance: groups > layers[level - 1].groups ? variance : null });
  }
  return components;
}

interface Layer {
  groups: number;
  /** For each value, the size of its group. */
  sizeAt: Uint32Array;
  /** The sum, over values, of their group's squared mean. */
  squares: number;
}

function layerOf(values: Float64Array, groupAt: (index: number) => unknown): Layer {
  const places = new Map<unknown, number>();
  const [sizes, totals] = [new Uint32Array(values.length), new Float64Array(values.length)];
  const placeAt = Uint32Array.from(values, (value, i) => {
    const place = places.get(groupAt(i)) ?? places.size;
    places.set(groupAt(i), place);
    sizes[place]++;
    totals[place] += value;
    return place;
  });
  return {
    groups: places.size,
    sizeAt: placeAt.map((place) => sizes[place]),
    squares: totals.subarray(0, places.size).reduce((sum, total, place) => sum + total ** 2 / sizes[place], 0),
  };
}

export interface Intraclass {
  icc: number;
  /** 95%, from the F distribution: exact for normal values in groups of equal size. */
  ci: [low: number, high: number];
}

/**
 * The one-way intraclass correlation, ICC(1,1) of Shrout and Fleiss (1979): how alike two values of one group are.
 * Groups may differ in size (Donner 1986). `null` without two groups, a group of two, and some variance.
 */
export function intraclass(groups: readonly (readonly number[])[]): Intraclass | null {
  const values = groups.flat();
  const [dfBetween, dfWithin] = [groups.length - 1, values.length - groups.length];
  if (dfBetween < 1 || dfWithin < 1 || isConstant(values)) return null;
  const grandMean = meanOf(values);
  let [between, within, squaredSizes] = [0, 0, 0];
  for (const group of groups) {
    const mean = meanOf(group);
    between += (group.length * (mean - grandMean) ** 2) / dfBetween;
    for (const value of group) within += (value - mean) ** 2 / dfWithin;
    squaredSizes += group.length ** 2;
  }
  const size = (values.length - squaredSizes / values.length) / dfBetween;
  const iccAt = (f: number): number => Math.max(-1, (between - f * within) / (between + (size - 1) * f * within));
  const [low, high] = [0.975, 0.025].map((p) => iccAt(fQuantile(p, dfBetween, dfWithin)));
  return { icc: iccAt(1), ci: [low, high] };
}

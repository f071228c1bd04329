/** Pearson's r of two equally long lists of finite numbers; `null` if either is constant. */
export function pearson(x: ArrayLike<number>, y: ArrayLike<number>): number | null {
  if (isConstant(x) || isConstant(y)) return null;
  const [meanX, meanY] = [meanOf(x), meanOf(y)];
  let [xx, yy, xy] = [0, 0, 0];
  for (let i = 0; i < x.length; i++) {
    const dx = x[i] - meanX;
    const dy = y[i] - meanY;
    xx += dx * dx;
    yy += dy * dy;
    xy += dx * dy;
  }
  return withinOne(xy / Math.sqrt(xx * yy));
}

/** Spearman's rho: Pearson's r of the ranks. */
export function spearman(x: ArrayLike<number>, y: ArrayLike<number>): number | null {
  return pearson(ranks(x), ranks(y));
}

/** Kendall's tau-b; `null` if either list is constant. */
export function kendall(x: ArrayLike<number>, y: ArrayLike<number>): number | null {
  if (isConstant(x) || isConstant(y)) return null;
  const { pairs, tiedX, tiedY, concordant, discordant } = countPairs(x, y);
  return withinOne((concordant - discordant) / Math.sqrt((pairs - tiedX) * (pairs - tiedY)));
}

/** Ranks from 1. Tied values share the mean of their places. */
export function ranks(values: ArrayLike<number>): Float64Array {
  const order = indices(values.length).sort((a, b) => values[a] - values[b]);
  const ranked = new Float64Array(values.length);
  for (let start = 0, end = 0; start < order.length; start = end) {
    do end++;
    while (end < order.length && values[order[end]] === values[order[start]]);
    for (let i = start; i < end; i++) ranked[order[i]] = (start + end + 1) / 2;
  }
  return ranked;
}

export interface PairCounts {
  pairs: number;
  tiedX: number;
  tiedY: number;
  concordant: number;
  discordant: number;
}

/** Sorts all pairs of items into kinds in n log n: in the order of x, a Fenwick tree counts the larger y seen so far. */
export function countPairs(x: ArrayLike<number>, y: ArrayLike<number>): PairCounts {
  const n = x.length;
  const order = indices(n).sort((a, b) => x[a] - x[b] || y[a] - y[b]);
  const places = Uint32Array.from(ranks(y));
  const tree = new Uint32Array(n + 1);
  let [discordant, tiedBoth, streak] = [0, 0, 0];
  order.forEach((item, seen) => {
    discordant += seen;
    for (let node = places[item]; node > 0; node -= node & -node) discordant -= tree[node];
    for (let node = places[item]; node <= n; node += node & -node) tree[node]++;
    streak = seen > 0 && x[item] === x[order[seen - 1]] && y[item] === y[order[seen - 1]] ? streak + 1 : 0;
    tiedBoth += streak;
  });
  const pairs = (n * (n - 1)) / 2;
  const [tiedX, tiedY] = [x, y].map((values) => tieSizes(values).reduce((sum, t) => sum + (t * (t - 1)) / 2, 0));
  return { pairs, tiedX, tiedY, concordant: pairs - tiedX - tiedY + tiedBoth - discordant, discordant };
}

/** The sizes of the groups of equal values that have more than one member. */
export function tieSizes(values: ArrayLike<number>): number[] {
  const sorted = Float64Array.from(values).sort();
  const sizes: number[] = [];
  for (let start = 0, end = 0; start < sorted.length; start = end) {
    do end++;
    while (sorted[end] === sorted[start]);
    if (end - start > 1) sizes.push(end - start);
  }
  return sizes;
}

/** True also for fewer than two values. */
export function isConstant(values: ArrayLike<number>): boolean {
  for (let i = 1; i < values.length; i++) if (values[i] !== values[0]) return false;
  return true;
}

export function meanOf(values: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum / values.length;
}

function indices(count: number): number[] {
  const all: number[] = [];
  for (let i = 0; i < count; i++) all.push(i);
  return all;
}

function withinOne(value: number): number {
  return Math.max(-1, Math.min(1, value));
}

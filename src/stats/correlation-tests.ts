import { countPairs, meanOf, pearson, tieSizes } from './correlation.js';
import { normalQuantile, normalTwoSided, tQuantile, tTwoSided } from './distributions.js';

export type Bounds = [low: number, high: number];

/** How far items that come in clusters, such as the turns of a dialog, fall short of independent ones. */
export interface Dependence {
  clusters: number;
  /** The variance of the estimate over that with independent items; at least 1. */
  designEffect: number;
}

/** Two-sided p of Pearson's r or Spearman's rho by Student's t, as in SciPy. `n` is less any variables held constant. */
export function correlationP(r: number, n: number, dependence?: Dependence): number {
  const t = r * Math.sqrt((n - 2) / ((1 + r) * (1 - r)));
  return dependentP(t, n - 2, dependence);
}

/** Two-sided p of Kendall's tau-b. As in SciPy: exact for short lists without ties, else normal, corrected for ties. */
export function kendallP(x: ArrayLike<number>, y: ArrayLike<number>): number {
  const n = x.length;
  const { tiedX, tiedY, concordant, discordant } = countPairs(x, y);
  const fewer = Math.min(concordant, discordant);
  if (tiedX + tiedY === 0 && (n <= 33 || fewer <= 1)) return Math.min(1, 2 * shareWithInversions(n, fewer));

  const [a, b] = [x, y].map((values) => {
    const sizes = tieSizes(values);
    return {
      triples: sizes.reduce((sum, t) => sum + t * (t - 1) * (t - 2), 0),
      spread: sizes.reduce((sum, t) => sum + t * (t - 1) * (2 * t + 5), 0),
    };
  });
  const m = n * (n - 1);
  const variance =
    (m * (2 * n + 5) - a.spread - b.spread) / 18 +
    (2 * tiedX * tiedY) / m +
    (a.triples * b.triples) / (9 * m * (n - 2));
  return normalTwoSided((concordant - discordant) / Math.sqrt(variance));
}

/** The share of the orderings of `n` things that have at most `most` pairs the wrong way round. */
function shareWithInversions(n: number, most: number): number {
  let shares = Array.from({ length: most + 1 }, (_, count): number => (count === 0 ? 1 : 0));
  for (let size = 2; size <= n; size++) {
    shares = shares.map(
      (_, count, all) => all.slice(Math.max(0, count - size + 1), count + 1).reduce((sum, share) => sum + share) / size,
    );
  }
  return shares.reduce((sum, share) => sum + share);
}

/** 95% interval of Pearson's r by Fisher's z. */
export function pearsonInterval(r: number, n: number, dependence?: Dependence): Bounds {
  return fisherInterval(r, 1 / (n - 3), dependence);
}

/** 95% interval of Spearman's rho, with the variance of Bonett and Wright (2000). */
export function spearmanInterval(rho: number, n: number, dependence?: Dependence): Bounds {
  return rankInterval(rho, 12 / (n * (n * n - 1)), (r) => (1 + (r * r) / 2) / (n - 3), dependence);
}

/** 95% interval of Kendall's tau, with the variance of Fieller, Hartley and Pearson (1957). */
export function kendallInterval(tau: number, n: number, dependence?: Dependence): Bounds {
  return rankInterval(tau, 4 / (n * (n - 1)), () => 0.437 / (n - 4), dependence);
}

/** Fisher's z is infinite for a perfect order, which gets the interval of an order with one pair of neighbours swapped. */
function rankInterval(r: number, oneSwap: number, varianceAt: (r: number) => number, dependence?: Dependence): Bounds {
  const center = Math.abs(r) === 1 ? r * (1 - oneSwap) : r;
  const [low, high] = fisherInterval(center, varianceAt(center), dependence);
  return [Math.min(low, r), Math.max(high, r)];
}

function fisherInterval(r: number, variance: number, dependence?: Dependence): Bounds {
  if (!(variance > 0 && variance < Infinity) || dependence?.clusters === 1) return [-1, 1];
  const reach = dependence
    ? tQuantile(0.975, dependence.clusters - 1) * Math.sqrt(dependence.designEffect * variance)
    : normalQuantile(0.975) * Math.sqrt(variance);
  return [Math.min(r, Math.tanh(Math.atanh(r) - reach)), Math.max(r, Math.tanh(Math.atanh(r) + reach))];
}

/** Below this, what is left of a variable after taking out another is rounding error. */
const NOTHING_LEFT = 1e-12;

/** What is left of `values` after regressing them on `control`; `null` if nothing is. */
export function residuals(values: Float64Array, control: Float64Array): Float64Array | null {
  const r = pearson(values, control);
  if (r === null) return values;
  if (1 - r * r < NOTHING_LEFT) return null;
  const z = standardized(control);
  return standardized(values).map((value, i) => value - r * z[i]);
}

/**
 * Two-sided p that two variables correlate equally with a third, by Williams's t (as in Steiger 1980).
 * `a` and `b` are their Spearman correlations with it, and `between` is theirs with each other. Needs four items.
 */
export function williamsP(a: number, b: number, between: number, n: number, dependence?: Dependence): number {
  if (1 - between < NOTHING_LEFT) return 1;
  if (1 + between < NOTHING_LEFT) return correlationP(a, n, dependence);
  const determinant = Math.max(0, 1 - a * a - b * b - between * between + 2 * a * b * between);
  const spread = (2 * determinant * (n - 1)) / (n - 3) + ((a + b) / 2) ** 2 * (1 - between) ** 3;
  // Made for Pearson's r, the test rejects too often on ranks without Bonett and Wright's factor.
  const ofRanks = 1 + (a * a + b * b) / 4;
  return dependentP((a - b) * Math.sqrt(((n - 1) * (1 + between)) / (ofRanks * spread)), n - 3, dependence);
}

function dependentP(t: number, df: number, dependence?: Dependence): number {
  if (!dependence) return tTwoSided(t, df);
  if (dependence.clusters === 1) return 1;
  return tTwoSided(t / Math.sqrt(dependence.designEffect), Math.min(df, dependence.clusters - 1));
}

/** Each item's pull on the correlation `r` of two lists: the influence function of Pearson's r. Sums to 0. */
export function influences(x: Float64Array, y: Float64Array, r: number): Float64Array {
  const v = standardized(y);
  return standardized(x).map((u, i) => u * v[i] - (r * (u * u + v[i] * v[i])) / 2);
}

/** Sets an estimate's cluster-robust variance against its plain one. `undefined` if no two items share a cluster. */
export function dependenceOf(pulls: Float64Array, clusterOf: ArrayLike<number>): Dependence | undefined {
  const totals = new Map<number, number>();
  pulls.forEach((pull, i) => totals.set(clusterOf[i], (totals.get(clusterOf[i]) ?? 0) + pull));
  const [n, clusters] = [pulls.length, totals.size];
  if (clusters === n) return undefined;
  const plain = (pulls.reduce((sum, pull) => sum + pull * pull, 0) * n) / (n - 1);
  const robust = ([...totals.values()].reduce((sum, total) => sum + total * total, 0) * clusters) / (clusters - 1);
  return { clusters, designEffect: clusters > 1 && plain > NOTHING_LEFT ? Math.max(1, robust / plain) : 1 };
}

function standardized(values: Float64Array): Float64Array {
  const mean = meanOf(values);
  const deviation = Math.sqrt(meanOf(values.map((value) => (value - mean) ** 2)));
  return values.map((value) => (value - mean) / deviation);
}

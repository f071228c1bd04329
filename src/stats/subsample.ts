import { sampleVariance } from 'simple-statistics';
import { shuffledIndices } from './random.js';

const ROUNDS = 100;
/** Below this, quarters are too small to say how the variance falls with size. */
const FEWEST_FOR_QUARTERS = 16;
/** The ways to split four quarters into two halves. */
const HALVES = [
  [0, 1, 2, 3],
  [0, 2, 1, 3],
  [0, 3, 1, 2],
];

/** A statistic of each of some samples, which list their units' indices; NaN where it is undefined. */
type OfSamples = (samples: readonly (readonly number[])[]) => number[];

/**
 * The standard error of a statistic that depends on the sample's size and on repeats, such as a share of distinct items.
 * No unit is ever drawn twice.
 */
export function subsampledError(units: number, statistic: OfSamples, random: () => number): number | null {
  const fromSplits = units < FEWEST_FOR_QUARTERS ? null : splitVariance(units, statistic, random);
  const variance = fromSplits ?? jackknifeVariance(units, statistic);
  return variance === null ? null : Math.sqrt(variance);
}

/**
 * Disjoint subsamples are independent samples, so their variance is unbiased for their size. It need not fall as 1/n:
 * the ratio from quarters to halves is measured, and applied once more (after Bertail, Politis and Romano, 1999).
 */
function splitVariance(units: number, statistic: OfSamples, random: () => number): number | null {
  const size = Math.floor(units / 4);
  let ofQuarters = 0;
  let ofHalves = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const order = shuffledIndices(units, random);
    const quarters = [0, 1, 2, 3].map((part) => Array.from(order.subarray(part * size, (part + 1) * size)));
    const halves = HALVES.flatMap(([a, b, c, d]) => [quarters[a].concat(quarters[b]), quarters[c].concat(quarters[d])]);
    const values = statistic([...quarters, ...halves]);
    ofQuarters += sampleVariance(values.splice(0, quarters.length)) / ROUNDS;
    for (let at = 0; at < values.length; at += 2)
      ofHalves += (values[at] - values[at + 1]) ** 2 / (halves.length * ROUNDS);
    if (Number.isNaN(ofQuarters + ofHalves)) return null;
  }
  if (ofHalves === 0) return 0;
  const perDoubling = Math.min(1, ofHalves / ofQuarters);
  return ofHalves * perDoubling ** Math.log2(units / (2 * size));
}

/** Needs the statistic only at nearly the full size, and errs on the high side (Efron and Stein, 1981). */
function jackknifeVariance(units: number, statistic: OfSamples): number | null {
  const all = Array.from({ length: units }, (_, unit) => unit);
  const values = statistic(all.map((left) => all.filter((unit) => unit !== left)));
  return values.some(Number.isNaN) ? null : (sampleVariance(values) * (units - 1) ** 2) / units;
}

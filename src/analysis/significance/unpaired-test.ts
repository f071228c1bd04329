import type { Turn } from '../../hierarchy/levels.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { seededRandom, shuffledIndices } from '../../stats/random.js';
import { type StandardError, welchTest } from '../../stats/welch.js';
import { dialogsWithStatistics, type Uncertainty } from './intervals.js';
import { type MatchedDialogs, pairedTest, sharesLayout } from './paired-test.js';

/** One system's turns, and one metric's statistics for them. */
export interface SystemScores {
  scored: ScoredMetric;
  turns: readonly Turn[];
  uncertainty: Uncertainty | null;
}

export interface UnpairedTest {
  /** Two-sided; `null` where there is too little to test. */
  p: number | null;
  /** The difference that was tested, where that is not the one between the two whole systems. */
  equalSizeDelta?: number;
}

/** Systems whose numbers of turns are within this ratio are of one size. */
const SAME_SIZE = 1.1;
const SMALL = { dialogs: 50, timesFewer: 4 };

/**
 * Tests the difference `delta` between two systems that answered different dialogs. That is Welch's test, unless a
 * standard error cannot be trusted, or the metric drifts with the amount of text and the sizes differ.
 */
export function unpairedTest(a: SystemScores, b: SystemScores, delta: number, seed: number): UnpairedTest {
  if (delta === 0) return { p: 1 };
  const sizes = [a.turns.length, b.turns.length];
  const drifts =
    a.scored.metric.dependsOnSize?.(a.scored.options) && Math.max(...sizes) > SAME_SIZE * Math.min(...sizes);
  const welch =
    a.uncertainty &&
    b.uncertainty &&
    welchTest(delta, guarded(a.uncertainty, b.uncertainty), guarded(b.uncertainty, a.uncertainty));
  if (welch !== null && !drifts && !a.uncertainty?.isSkewed && !b.uncertainty?.isSkewed) return { p: welch };
  if (!sharesLayout(a.scored, b.scored, b.turns)) return { p: drifts ? null : welch };
  const matched = matchedAtRandom(a, b, seed);
  const swaps = matched.dialogs < 2 ? null : pairedTest(a.scored, b.scored, matched, seed);
  return { p: swaps?.p ?? null, equalSizeDelta: swaps?.delta };
}

/**
 * A few dialogs often lack the rare, large values of a skewed metric, and so seem to vary too little. Beside a far larger
 * system, they are taken to vary at least as much as its dialogs do.
 */
function guarded(own: StandardError, other: StandardError): StandardError {
  if (own.units >= SMALL.dialogs || other.units < SMALL.timesFewer * own.units) return own;
  return { units: own.units, error: Math.max(own.error, other.error * Math.sqrt(other.units / own.units)) };
}

/**
 * Cuts the larger system down to as many turns as the smaller, in whole dialogs, and matches their dialogs at random.
 * If the systems are alike, matched dialogs can change sides as paired ones can.
 */
function matchedAtRandom(a: SystemScores, b: SystemScores, seed: number): MatchedDialogs {
  const random = seededRandom(seed);
  const whole = [a, b].map(({ scored, turns }) => dialogsWithStatistics(scored, turns));
  const size = Math.min(...whole.map((dialogs) => dialogs.flat().length));
  const [ofA, ofB] = whole.map((dialogs) => {
    let taken = 0;
    const shuffled = Array.from(shuffledIndices(dialogs.length, random), (place) => dialogs[place]);
    return shuffled.filter(({ length }) => (taken += length) - length / 2 < size);
  });
  const dialogs = Math.min(ofA.length, ofB.length);
  const numbered = (side: Turn[][]): Int32Array =>
    Int32Array.from(side.flatMap((turns, place) => turns.map(() => place % dialogs)));
  return { a: ofA.flat(), b: ofB.flat(), dialogOf: numbered(ofA), dialogOfB: numbered(ofB), dialogs };
}

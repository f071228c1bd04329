import type { Turn } from '../../hierarchy/levels.js';
import { pool } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { normalQuantile } from '../../stats/distributions.js';
import { SIGNIFICANCE } from '../../stats/holm.js';
import { welchTest } from '../../stats/welch.js';
import { cite, CITED, type CitedTurn } from './cited-turn.js';
import { uncertaintyOf } from '../significance/intervals.js';
import { pairedTest, sharesLayout } from '../significance/paired-test.js';
import type { Pairing } from '../significance/pairing.js';

/** With n dialogs, no permutation test gives a p below 2 / 2^n. */
export const FEWEST_DIALOGS = Math.ceil(Math.log2(2 / SIGNIFICANCE));
const POWER = 0.8;

/** One system's turns in a run, and one metric's statistics for them. */
export interface Side {
  scored: ScoredMetric;
  turns: readonly Turn[];
}

export interface Change {
  /** On the paired turns, if the test is paired. */
  value: number | null;
  baseline: number | null;
  /** `value` minus `baseline`. */
  delta: number | null;
  test: 'paired' | 'unpaired';
  p: number | null;
  /** The smallest drop that the test would find four times in five; `null` if it could find none. */
  detectable: number | null;
}

export interface FallenTurn extends CitedTurn {
  baseline: number;
  baseline_response: string;
}

/** How a metric changed since the baseline. */
export function changeOf(now: Side, before: Side, pairing: Pairing, seed: number): Change {
  const paired = pairing.a.length > 0 && sharesLayout(now.scored, before.scored, before.turns);
  const sides = paired
    ? [
        { ...now, turns: pairing.a },
        { ...before, turns: pairing.b },
      ]
    : [now, before];
  const [value, baseline] = sides.map(({ scored, turns }) => pool(scored, turns).value);
  const delta = value === null || baseline === null ? null : value - baseline;
  const change = { value, baseline, delta, test: paired ? 'paired' : 'unpaired' } as const;
  if (delta === null) return { ...change, p: null, detectable: null };

  const swaps = paired ? pairedTest(now.scored, before.scored, pairing, seed) : null;
  const errorsToDetect = normalQuantile(1 - SIGNIFICANCE / 2) + normalQuantile(POWER);
  if (swaps && swaps.differing >= FEWEST_DIALOGS) {
    return { ...change, p: swaps.p, detectable: errorsToDetect * swaps.deviation };
  }
  // Replies that did not change say nothing about how changed ones would vary: suppose that all were drawn afresh.
  const [ofNow, ofBefore] = sides.map(({ scored, turns }) => uncertaintyOf(scored, turns, seed));
  if (!ofNow || !ofBefore) return { ...change, p: swaps?.p ?? null, detectable: null };
  const testable = new Set(sides[0].turns.map(({ dialog }) => dialog)).size >= FEWEST_DIALOGS;
  return {
    ...change,
    p: swaps?.p ?? welchTest(delta, ofNow, ofBefore),
    detectable: testable ? errorsToDetect * Math.hypot(ofNow.error, ofBefore.error) : null,
  };
}

/** The paired turns whose own values got worse by most. `better` is 1 where higher is better, and otherwise -1. */
export function fallenTurns(now: ScoredMetric, before: ScoredMetric, pairing: Pairing, better: number): FallenTurn[] {
  const falls = pairing.a.flatMap((turn, pair) => {
    const { value } = pool(now, [turn], true);
    const baseline = pool(before, [pairing.b[pair]], true).value;
    if (value === null || baseline === null || better * (baseline - value) <= 0) return [];
    return [{ pair, value, baseline }];
  });
  return falls
    .sort((a, b) => Math.abs(b.baseline - b.value) - Math.abs(a.baseline - a.value))
    .slice(0, CITED)
    .map(({ pair, value, baseline }) => ({
      ...cite(pairing.a[pair], value),
      baseline,
      baseline_response: pairing.b[pair].response,
    }));
}

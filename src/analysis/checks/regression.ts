import { sampleVariance } from 'simple-statistics';
import type { Level, Turn } from '../../hierarchy/levels.js';
import { unitsOf } from '../../hierarchy/units.js';
import { pool, turnValue } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { meanOf } from '../../stats/correlation.js';
import { normalQuantile } from '../../stats/distributions.js';
import { SIGNIFICANCE } from '../../stats/holm.js';
import { oneSided, POWER, studentP } from '../../stats/student.js';
import { dialogsWithStatistics, uncertaintyOf } from '../significance/intervals.js';
import { pairedTest, type PairedTest, sharesLayout } from '../significance/paired-test.js';
import type { Pairing } from '../significance/pairing.js';
import { unpairedTest } from '../significance/unpaired-test.js';

/** With n dialogs, no two-sided permutation test gives a p below 2 / 2^n. */
const FEWEST_DIALOGS = Math.ceil(Math.log2(2 / SIGNIFICANCE));
/** A drop is large from this share of the standard deviation between dialogs or, with one dialog, of its value. */
const LARGE = { ofDeviation: 0.5, ofValue: 0.1 };

/** One system's turns in a run, and one metric's statistics for them. */
export interface ScoredTurns {
  scored: ScoredMetric;
  turns: readonly Turn[];
}

/** How a metric changed since the baseline. */
export interface Change {
  /** On the paired turns, if the test is paired. */
  value: number | null;
  baseline: number | null;
  /** `value` minus `baseline`. */
  delta: number | null;
  test: 'paired' | 'unpaired';
  /** Two-sided, as in `compare`. It decides nothing. */
  p: number | null;
  /** The smallest drop that the test behind `p` would find four times in five; `null` if it could find none. */
  detectable: number | null;
  /** The one-sided p that the metric got worse; `null` if nothing changed, or there is too little to test. */
  p_drop: number | null;
  /** The dialogs that the tests rest on. */
  dialogs: number;
}

/** `better` is 1 where higher is better, and otherwise -1. */
export function changeOf(
  now: ScoredTurns,
  before: ScoredTurns,
  pairing: Pairing,
  better: number,
  seed: number,
): Change {
  const paired = pairing.a.length > 0 && sharesLayout(now.scored, before.scored, before.turns);
  const sides = paired
    ? [
        { ...now, turns: pairing.a },
        { ...before, turns: pairing.b },
      ]
    : [now, before];
  const [value, baseline] = sides.map(({ scored, turns }) => pool(scored, turns).value);
  const delta = value === null || baseline === null ? null : value - baseline;
  const dialogs = paired ? new Set(pairing.dialogOf).size : dialogsWithStatistics(now.scored, now.turns).length;
  const change = { value, baseline, delta, test: paired ? 'paired' : 'unpaired' } as const;
  if (delta === null) return { ...change, p: null, detectable: null, p_drop: null, dialogs };

  const errorsToDetect = normalQuantile(1 - SIGNIFICANCE / 2) + normalQuantile(POWER);
  const swaps = paired ? pairedTest(now.scored, before.scored, pairing, seed) : null;
  const pDrop = swaps && pairedDropP(swaps, better, dialogs, sides);
  if (swaps && swaps.differing >= FEWEST_DIALOGS) {
    return { ...change, p: swaps.p, detectable: errorsToDetect * swaps.deviation, p_drop: pDrop, dialogs };
  }
  if (swaps && dialogs < FEWEST_DIALOGS) return { ...change, p: swaps.p, detectable: null, p_drop: pDrop, dialogs };

  // Replies that did not change say nothing about how changed ones would vary, so each run's own spread is used.
  const [a, b] = sides.map((side) => ({ ...side, uncertainty: uncertaintyOf(side.scored, side.turns, seed) }));
  const error = a.uncertainty && b.uncertainty && Math.hypot(a.uncertainty.error, b.uncertainty.error);
  const detectable = error === null || dialogs < FEWEST_DIALOGS ? null : errorsToDetect * error;
  if (swaps) return { ...change, p: swaps.p, detectable, p_drop: pDrop, dialogs };
  const { p, equalSizeDelta = delta } = unpairedTest(a, b, delta, seed);
  return {
    ...change,
    p,
    detectable,
    p_drop: p === null || delta === 0 ? null : oneSided(p, -better * equalSizeDelta),
    dialogs,
  };
}

/**
 * Where many dialogs changed, this is the permutation test. Where few did, that test sees little more than signs, so it
 * is Student's test on the additive part of the difference. For a mean, that is the usual paired t-test over dialogs.
 */
function pairedDropP(swaps: PairedTest, better: number, dialogs: number, sides: readonly ScoredTurns[]): number | null {
  const { additive, differing, deviation } = swaps;
  if (differing === 0 || dialogs < 2) return null;
  if (additive === undefined) return oneSided(swaps.p, -better * swaps.delta);
  // Whole numbers often change by equal amounts by chance. This continuity correction allows for that, and grows to
  // McNemar's as more of the dialogs stay unchanged.
  const correction = (smallestStep(sides) * (dialogs - differing + 1)) / (dialogs + 1);
  return studentP(-better * additive - correction, deviation, dialogs);
}

/** The least by which a mean of whole numbers, such as 0 and 1, can change; 0 for any other metric. */
function smallestStep(sides: readonly ScoredTurns[]): number {
  const areWhole = (level: Level): boolean =>
    sides.every((side) => side.scored.kind === 'sums' && valuesAt(level, side).every(Number.isInteger));
  return areWhole('dialog')
    ? 1 / Math.min(...sides.map(({ turns }) => new Set(turns.map(({ dialog }) => dialog)).size))
    : areWhole('turn') && valuesAt('turn', sides[0]).length > 0
      ? 1 / sides[0].turns.length
      : 0;
}

function valuesAt(level: Level, { scored, turns }: ScoredTurns): number[] {
  return [...unitsOf(turns, level)].flatMap((unit) => pool(scored, unit.turns, level === 'turn').value ?? []);
}

/** Whether a drop is large beside the differences between the dialogs of one run. */
export function isLargeDrop(drop: number, baseline: number, sides: readonly ScoredTurns[]): boolean {
  const values = sides.map((side) => valuesAt('dialog', side));
  if (values.some(({ length }) => length < 2)) return drop >= LARGE.ofValue * Math.abs(baseline);
  return drop >= LARGE.ofDeviation * Math.sqrt(meanOf(values.map(sampleVariance)));
}

/** The paired turns whose own values got worse, the worst first. */
export function fallenTurns(now: ScoredMetric, before: ScoredMetric, pairing: Pairing, better: number): Turn[] {
  const changes = pairing.a.flatMap((turn, pair) => {
    const [value, baseline] = [turnValue(now, turn), turnValue(before, pairing.b[pair])];
    return value === null || baseline === null ? [] : [{ pair, drop: better * (baseline - value) }];
  });
  const fallen = changes.filter(({ drop }) => drop > 0).sort((a, b) => b.drop - a.drop);
  // A pooled value can fall though no turn's does, as when every reply becomes the same. Changed replies then stand in.
  const shown =
    fallen.length > 0 ? fallen : changes.filter(({ pair }) => pairing.a[pair].response !== pairing.b[pair].response);
  return shown.map(({ pair }) => pairing.a[pair]);
}

import type { Turn } from '../../hierarchy/levels.js';
import { hasStatistics, pool } from '../../scoring/pool.js';
import type { ScoredCounts, ScoredMetric, ScoredSums } from '../../scoring/run.js';
import { sideOf, SwappedSums, type SwapTest, swapTest } from '../../stats/permutation.js';
import { seededRandom } from '../../stats/random.js';
import { dealIntoBlocks, ItemBlocks, numberOf } from './blocks.js';
import type { Pairing } from './pairing.js';

const MOST_BLOCKS = 1000;
/** A swap of counts costs a pass over all the words. */
const RESAMPLES = { sums: 10_000, counts: 2000 };

export interface PairedTest extends SwapTest {
  /** The first system's value on the paired turns, minus the second's. */
  delta: number;
  /** The dialogs in which the two differ. Only these are evidence. */
  differing: number;
}

/** Two systems' statistics, in blocks of dialogs that can change sides. */
interface Swappable {
  differing: number;
  blocks: number;
  value(side: number, swapped: Uint8Array): number;
}

/**
 * Tests a difference by swapping whole dialogs between two systems and pooling the metric again, so that it holds for
 * F1, r, BLEU and Distinct-n as for a mean. `null` if either has no value on the paired turns.
 */
export function pairedTest(a: ScoredMetric, b: ScoredMetric, pairing: Pairing, seed: number): PairedTest | null {
  const random = seededRandom(seed);
  const sides =
    a.kind === 'sums'
      ? swappableSums(a, b as ScoredSums, pairing, random)
      : swappableCounts(a, b as ScoredCounts, pairing, random);
  const [valueA, valueB] = [0, 1].map((side) => sides.value(side, new Uint8Array(sides.blocks)));
  if (!Number.isFinite(valueA - valueB)) return null;
  const difference = (swapped: Uint8Array): number => sides.value(0, swapped) - sides.value(1, swapped);
  const noise = 1e-12 * Math.max(Math.abs(valueA), Math.abs(valueB));
  const test = swapTest(sides.blocks, difference, { resamples: RESAMPLES[a.kind], noise, random });
  return { ...test, delta: valueA - valueB, differing: sides.differing };
}

/** The pairs that can be tested. A value on one side alone would count as a difference. */
export function withStatisticsOnBothSides(pairing: Pairing, a: ScoredMetric, b: ScoredMetric): Pairing {
  const kept = pairing.a.map((turn, pair) => hasStatistics(a, turn) && hasStatistics(b, pairing.b[pair]));
  const keep = (_: unknown, pair: number): boolean => kept[pair];
  return { ...pairing, a: pairing.a.filter(keep), b: pairing.b.filter(keep), dialogOf: pairing.dialogOf.filter(keep) };
}

/** Whether `b`'s statistics mean what `a`'s do, and so can be mixed with them. Other options may lay them out otherwise. */
export function sharesLayout(a: ScoredMetric, b: ScoredMetric, turnsOfB: readonly Turn[]): boolean {
  if (a.kind !== b.kind || (a.kind === 'sums' && b.kind === 'sums' && a.columns.width !== b.columns.width))
    return false;
  return pool({ ...b, options: a.options }, turnsOfB).value === pool(b, turnsOfB).value;
}

/** Each dialog's block. Those in which the systems agree go into one more block, the last, which is never swapped. */
function layOut(differs: Uint8Array, random: () => number): { differing: number; blocks: number; of: Int32Array } {
  const differing = differs.reduce((sum, flag) => sum + flag, 0);
  const blocks = Math.min(differing, MOST_BLOCKS);
  const dealt = dealIntoBlocks(differing, MOST_BLOCKS, random);
  let next = 0;
  return { differing, blocks, of: new Int32Array(differs).map((flag) => (flag ? dealt[next++] : blocks)) };
}

function swappableSums(a: ScoredSums, b: ScoredSums, pairing: Pairing, random: () => number): Swappable {
  const { width } = a.columns;
  // A row holds the first system's sums, then the second's.
  const row = 2 * width;
  const ofDialogs = new Float64Array(pairing.dialogs * row);
  pairing.dialogOf.forEach((dialog, pair) => {
    a.columns.addTo(ofDialogs, pairing.a[pair].index, dialog * row);
    b.columns.addTo(ofDialogs, pairing.b[pair].index, dialog * row + width);
  });
  const differs = new Uint8Array(pairing.dialogs).map((_, dialog) => {
    for (let at = dialog * row; at < dialog * row + width; at++) if (ofDialogs[at] !== ofDialogs[at + width]) return 1;
    return 0;
  });
  const { differing, blocks, of } = layOut(differs, random);
  const table = new Float64Array((blocks + 1) * row);
  of.forEach((block, dialog) => {
    for (let slot = 0; slot < row; slot++) table[block * row + slot] += ofDialogs[dialog * row + slot];
  });

  const sides = new SwappedSums(table, width);
  const sums = new Float64Array(width);
  const value = (side: number, swapped: Uint8Array): number =>
    numberOf(a.metric.value(sides.of(side, swapped, sums), a.options, false));
  return { differing, blocks, value };
}

function swappableCounts(a: ScoredCounts, b: ScoredCounts, pairing: Pairing, random: () => number): Swappable {
  const differs = new Uint8Array(pairing.dialogs);
  pairing.dialogOf.forEach((dialog, pair) => {
    const [ofA, ofB] = [a.columns.get(pairing.a[pair].index), b.columns.get(pairing.b[pair].index)];
    if (ofA.length !== ofB.length || ofA.some((item, place) => item !== ofB[place])) differs[dialog] = 1;
  });
  const { differing, blocks, of } = layOut(differs, random);
  const items = new ItemBlocks(2 * (blocks + 1));
  pairing.dialogOf.forEach((dialog, pair) => {
    items.add(2 * of[dialog], a.columns.get(pairing.a[pair].index));
    items.add(2 * of[dialog] + 1, b.columns.get(pairing.b[pair].index));
  });
  const value = (side: number, swapped: Uint8Array): number => {
    const chosen = [2 * blocks + side];
    for (let block = 0; block < blocks; block++) chosen.push(2 * block + (side ^ sideOf(swapped, block)));
    return numberOf(a.metric.value(items.counts(chosen), a.options));
  };
  return { differing, blocks, value };
}

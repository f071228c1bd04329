import type { Turn } from '../../hierarchy/levels.js';
import { hasStatistics, pool } from '../../scoring/pool.js';
import type { ScoredCounts, ScoredMetric, ScoredSums } from '../../scoring/run.js';
import { sideOf, SwappedSums, type SwapTest, swapTest } from '../../stats/permutation.js';
import { seededRandom } from '../../stats/random.js';
import { dealIntoBlocks, numberOf } from './blocks.js';
import { AT_ONCE, ItemBlocks } from './item-blocks.js';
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

/** The turns of two systems, in dialogs that can change sides. */
export interface MatchedDialogs extends Pick<Pairing, 'a' | 'b' | 'dialogOf' | 'dialogs'> {
  /** The dialog of each of `b`'s turns, where they are not paired with `a`'s one by one. */
  dialogOfB?: Int32Array;
}

/** Two systems' statistics, in blocks of dialogs that can change sides. */
interface Swappable {
  differing: number;
  blocks: number;
  /** The values of the two sides after each swap. */
  values(swaps: readonly Uint8Array[]): [number, number][];
}

/**
 * Tests a difference by swapping whole dialogs between two systems and pooling the metric again, so that it holds for
 * F1, r, BLEU and Distinct-n as for a mean. `null` if either has no value on the paired turns.
 */
export function pairedTest(a: ScoredMetric, b: ScoredMetric, matched: MatchedDialogs, seed: number): PairedTest | null {
  const random = seededRandom(seed);
  const sides =
    a.kind === 'sums'
      ? swappableSums(a, b as ScoredSums, matched, random)
      : swappableCounts(a, b as ScoredCounts, matched, random);
  const [[valueA, valueB]] = sides.values([new Uint8Array(4 * Math.ceil(sides.blocks / 32))]);
  if (!Number.isFinite(valueA - valueB)) return null;
  const differences = (swaps: readonly Uint8Array[]): number[] => sides.values(swaps).map((both) => both[0] - both[1]);
  const noise = 1e-12 * Math.max(Math.abs(valueA), Math.abs(valueB));
  const test = swapTest(sides.blocks, differences, { resamples: RESAMPLES[a.kind], noise, random });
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

function swappableSums(a: ScoredSums, b: ScoredSums, matched: MatchedDialogs, random: () => number): Swappable {
  const { dialogOf, dialogOfB = dialogOf } = matched;
  const { width } = a.columns;
  // A row holds the first system's sums, then the second's.
  const row = 2 * width;
  const ofDialogs = new Float64Array(matched.dialogs * row);
  matched.a.forEach(({ index }, place) => a.columns.addTo(ofDialogs, index, dialogOf[place] * row));
  matched.b.forEach(({ index }, place) => b.columns.addTo(ofDialogs, index, dialogOfB[place] * row + width));
  const differs = new Uint8Array(matched.dialogs).map((_, dialog) => {
    for (let at = dialog * row; at < dialog * row + width; at++) if (ofDialogs[at] !== ofDialogs[at + width]) return 1;
    return 0;
  });
  const { differing, blocks, of } = layOut(differs, random);
  const table = new Float64Array((blocks + 1) * row);
  of.forEach((block, dialog) => {
    for (let slot = 0; slot < row; slot++) table[block * row + slot] += ofDialogs[dialog * row + slot];
  });

  const sides = new SwappedSums(table, width);
  const values: Swappable['values'] = (swaps) =>
    sides.of(swaps, (sums) => numberOf(a.metric.value(sums, a.options, false)));
  return { differing, blocks, values };
}

function swappableCounts(a: ScoredCounts, b: ScoredCounts, matched: MatchedDialogs, random: () => number): Swappable {
  const { dialogOf, dialogOfB = dialogOf } = matched;
  // The second system's items get the ids that the first has for them, and others after those.
  const known = a.columns.vocabulary.length;
  const idInA = (id: number): number =>
    a.columns === b.columns ? id : (a.columns.find(b.columns.vocabulary[id]) ?? known + id);
  const [ofA, ofB] = [0, 1].map(() => Array.from({ length: matched.dialogs }, (): number[] => []));
  matched.a.forEach(({ index }, place) => a.columns.idsOf(index).forEach((id) => ofA[dialogOf[place]].push(id)));
  matched.b.forEach(({ index }, place) =>
    b.columns.idsOf(index).forEach((id) => ofB[dialogOfB[place]].push(idInA(id))),
  );

  const differs = Uint8Array.from(ofA, (own, dialog) =>
    Number(own.length !== ofB[dialog].length || own.some((id, place) => id !== ofB[dialog][place])),
  );
  const { differing, blocks, of } = layOut(differs, random);
  // Each block of the first system is followed by its counterpart.
  const lists = Array.from({ length: 2 * (blocks + 1) }, (): number[] => []);
  of.forEach((block, dialog) =>
    [ofA, ofB].forEach((own, side) => own[dialog].forEach((id) => lists[2 * block + side].push(id))),
  );
  const items = new ItemBlocks(lists, known + b.columns.vocabulary.length);
  function values(swaps: readonly Uint8Array[]): [number, number][] {
    const results: [number, number][] = [];
    for (let first = 0; first < swaps.length; first += AT_ONCE) {
      const some = swaps.slice(first, first + AT_ONCE);
      const ofFirst = new Int32Array(lists.length);
      some.forEach((swap, bit) => {
        for (let block = 0; block < blocks; block++) ofFirst[2 * block + 1] |= sideOf(swap, block) << bit;
      });
      for (let list = 0; list < lists.length; list += 2) ofFirst[list] = ~ofFirst[list + 1];
      const [own, other] = [ofFirst, ofFirst.map((holders) => ~holders)].map((holders) =>
        items.itemsOf(holders, some.length).map((counted) => numberOf(a.metric.value(counted, a.options))),
      );
      own.forEach((value, swap) => results.push([value, other[swap]]));
    }
    return results;
  }
  return { differing, blocks, values };
}

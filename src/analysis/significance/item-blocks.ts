import type { ItemCounts } from '../../metrics/metric.js';

/** The samples that are counted in one pass over the items: a bit of a word for each. */
export const AT_ONCE = 32;

/** By an item's id, its number within the blocks at hand, plus 1. All zeros between calls, and shared to save time. */
let numbers = new Int32Array(0);

/** Blocks of counted items, such as the n-grams of some dialogs, from which many samples are drawn. */
export class ItemBlocks {
  /** Each block's items, renumbered from 0 so that a pass costs no more than the items at hand. */
  private readonly blocks: Int32Array[];
  private readonly sizes: Int32Array;
  private readonly distinct: number;

  /** Each block holds ids below `ids`, with repeats. */
  constructor(blocks: readonly (readonly number[])[], ids: number) {
    if (numbers.length < ids) numbers = new Int32Array(ids);
    const seen: number[] = [];
    this.blocks = blocks.map((block) => new Int32Array(block.map((id) => (numbers[id] ||= seen.push(id)) - 1)));
    for (const id of seen) numbers[id] = 0;
    this.sizes = Int32Array.from(blocks, ({ length }) => length);
    this.distinct = seen.length;
  }

  /** The items of up to 32 samples. `holders` has a word for each block, with the bits of the samples that hold it. */
  itemsOf(holders: Int32Array, samples: number): ItemCounts[] {
    const presence = new Int32Array(this.distinct);
    for (let block = 0; block < holders.length; block++) {
      const [items, holder] = [this.blocks[block], holders[block]];
      for (let place = 0; place < items.length; place++) presence[items[place]] |= holder;
    }
    const [distinct, totals] = [countBits(presence), countBits(holders, this.sizes)];
    return Array.from({ length: samples }, (_, bit) => ({
      distinct: distinct[bit],
      total: totals[bit],
      counts: () => this.counts((block) => (holders[block] >> bit) & 1),
    }));
  }

  private counts(has: (block: number) => number): Uint32Array {
    const tally = new Uint32Array(this.distinct);
    this.blocks.forEach((items, block) => {
      if (has(block)) for (let place = 0; place < items.length; place++) tally[items[place]]++;
    });
    let kept = 0;
    for (let item = 0; item < tally.length; item++) if (tally[item] > 0) tally[kept++] = tally[item];
    return tally.subarray(0, kept);
  }
}

/** For each of the 32 bits, the number of words that have it set, or the sum of their weights. It goes by way of bytes. */
function countBits(words: Int32Array, weights?: Int32Array): Int32Array {
  const ofBytes = new Int32Array(4 * 256);
  for (let place = 0; place < words.length; place++) {
    const word = words[place];
    const weight = weights ? weights[place] : 1;
    ofBytes[word & 255] += weight;
    ofBytes[256 + ((word >>> 8) & 255)] += weight;
    ofBytes[512 + ((word >>> 16) & 255)] += weight;
    ofBytes[768 + (word >>> 24)] += weight;
  }
  const counts = new Int32Array(AT_ONCE);
  for (let byte = 0; byte < 4; byte++) {
    // The upper half of a byte's values has its highest bit. Folding it onto the lower half leaves one bit fewer.
    for (let bit = 7, half = 128; bit >= 0; bit--, half >>= 1) {
      for (let at = 256 * byte; at < 256 * byte + half; at++) {
        counts[8 * byte + bit] += ofBytes[at + half];
        ofBytes[at] += ofBytes[at + half];
      }
    }
  }
  return counts;
}

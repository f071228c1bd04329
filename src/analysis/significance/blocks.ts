import type { Value } from '../../metrics/metric.js';
import { shuffledIndices } from '../../stats/random.js';

/**
 * Deals dialogs at random into at most `most` blocks, and gives each one's block. Blocks of independent dialogs are
 * independent too, and resampling them costs the same however long the input is.
 */
export function dealIntoBlocks(dialogs: number, most: number, random: () => number): Int32Array {
  if (dialogs <= most) return Int32Array.from({ length: dialogs }, (_, dialog) => dialog);
  return shuffledIndices(dialogs, random).map((place) => place % most);
}

/** Resampling takes NaN for an undefined value. */
export function numberOf(value: Value): number {
  return typeof value === 'number' ? value : NaN;
}

/** Blocks of counted items, renumbered from 0 so that a tally costs no more than the items at hand. */
export class ItemBlocks {
  private readonly ids = new Map<string, number>();
  private readonly blocks: number[][];
  private tally = new Uint32Array(0);

  constructor(count: number) {
    this.blocks = Array.from({ length: count }, () => []);
  }

  add(block: number, items: readonly string[]): void {
    for (const item of items) {
      let id = this.ids.get(item);
      if (id === undefined) this.ids.set(item, (id = this.ids.size));
      this.blocks[block].push(id);
    }
  }

  /** How often each distinct item occurs in some blocks. The result lasts until the next call. */
  counts(blocks: readonly number[]): Uint32Array {
    if (this.tally.length !== this.ids.size) this.tally = new Uint32Array(this.ids.size);
    const tally = this.tally.fill(0);
    for (const block of blocks) {
      const items = this.blocks[block];
      for (let place = 0; place < items.length; place++) tally[items[place]]++;
    }
    let distinct = 0;
    for (let id = 0; id < tally.length; id++) {
      const count = tally[id];
      tally[distinct] = count;
      // Without a branch, which would be a coin toss here.
      distinct += -count >>> 31;
    }
    return tally.subarray(0, distinct);
  }
}

import { EnvironmentError, messageOf } from '../../errors.js';

/** How the allocators of the CPU, CUDA and WebGPU providers say that they are out of memory. */
const OUT_OF_MEMORY =
  /out.?of.?(device.?|host.?)?memory|failed to allocate|bad.alloc|ALLOC_FAILED|exceeds the max.* size/i;

export interface Batching<Item> {
  /** The tokens in a batch. Only an item that takes most of that, or more, can make a batch larger. */
  budget: number;
  tokensOf(item: Item): number;
}

/**
 * Hands consecutive items to `work` in batches, each with the next. When memory runs out, the same items come again in
 * smaller batches, so `work` must change nothing before its model has run.
 */
export async function inBatches<Item>(
  items: readonly Item[],
  batching: Batching<Item>,
  work: (batch: readonly Item[], budget: number, next: readonly Item[]) => Promise<void>,
): Promise<void> {
  let { budget } = batching;
  const batchFrom = (start: number): Item[] => {
    let [end, tokens] = [start, 0];
    for (; end < items.length; tokens += batching.tokensOf(items[end++])) {
      // A few tokens alone cost nearly as much as many, since every weight has to be read.
      const isSliver = end === start || (budget === batching.budget && tokens < budget / 4);
      if (!isSliver && tokens + batching.tokensOf(items[end]) > budget) break;
    }
    return items.slice(start, end);
  };
  for (let start = 0, batch = batchFrom(0); start < items.length;) {
    try {
      const next = batchFrom(start + batch.length);
      await work(batch, budget, next);
      [start, batch] = [start + batch.length, next];
    } catch (error) {
      if (!OUT_OF_MEMORY.test(messageOf(error))) throw error;
      const tokens = batch.reduce((sum, item) => sum + batching.tokensOf(item), 0);
      if (batch.length === 1) {
        throw new EnvironmentError(
          `out of memory on one text of ${tokens} tokens: free some memory, or try another --device or a smaller model`,
          { cause: error },
        );
      }
      budget = Math.min(budget, tokens) / 2;
      batch = batchFrom(start);
    }
  }
}

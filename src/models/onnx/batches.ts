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
 * Hands consecutive items to `work` in batches. When memory runs out, the same items come again in smaller batches,
 * so `work` must change nothing before its model has run.
 */
export async function inBatches<Item>(
  items: readonly Item[],
  batching: Batching<Item>,
  work: (batch: readonly Item[], budget: number) => Promise<void>,
): Promise<void> {
  let { budget } = batching;
  for (let start = 0; start < items.length;) {
    let tokens = batching.tokensOf(items[start]);
    let end = start + 1;
    for (; end < items.length; end++) {
      const next = batching.tokensOf(items[end]);
      // A few tokens alone cost nearly as much as many, since every weight has to be read.
      const isSliver = budget === batching.budget && tokens < budget / 4;
      if (tokens + next > budget && !isSliver) break;
      tokens += next;
    }
    try {
      await work(items.slice(start, end), budget);
      start = end;
    } catch (error) {
      if (!OUT_OF_MEMORY.test(messageOf(error))) throw error;
      if (end - start === 1) {
        throw new EnvironmentError(
          `out of memory on one text of ${tokens} tokens: free some memory, or try another --device or a smaller model`,
          { cause: error },
        );
      }
      budget = Math.min(budget, tokens) / 2;
    }
  }
}

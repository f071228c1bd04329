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

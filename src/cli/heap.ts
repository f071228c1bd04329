import type * as V8 from 'node:v8';
import { loadDependency } from '../package.js';

/**
 * V8 lets a heap grow to four times what is in use before it collects, which a large input cannot afford. A heap of
 * less than `bytes` is spared the extra collections.
 */
export function limitHeapGrowthAbove(bytes: number): void {
  if (process.memoryUsage().heapUsed < bytes) return;
  loadDependency<typeof V8>('node:v8').setFlagsFromString('--heap-growing-percent=15');
}

import { setFlagsFromString } from 'node:v8';

/** V8 lets a heap grow to four times what is in use before it collects, which a large input cannot afford. */
export function limitHeapGrowth(): void {
  setFlagsFromString('--heap-growing-percent=30');
}

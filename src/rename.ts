import { renameSync } from 'node:fs';
import { codeOf } from './errors.js';

const WAITS_MS = [10, 20, 50, 100, 200, 500, 1000];

/** On Windows, a virus scanner or an indexer that has a file open blocks its renaming for a moment. */
export function rename(from: string, to: string): void {
  for (const wait of process.platform === 'win32' ? WAITS_MS : []) {
    try {
      return renameSync(from, to);
    } catch (error) {
      if (!['EPERM', 'EACCES', 'EBUSY'].includes(codeOf(error) ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, wait);
    }
  }
  renameSync(from, to);
}

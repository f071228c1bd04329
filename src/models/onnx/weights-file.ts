import { appendFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readRange } from '../tensors.js';
import type { Initializer } from './protobuf.js';

/** onnxruntime needs shapes and axes, which are smaller than this, inside the graph. */
const SMALL_BYTES = 256;

/**
 * Writes a graph's weights to one file, and gives initializers that point there. onnxruntime reads from one folder only,
 * so the weights that lay in `source` are copied too.
 */
export function writeWeights(
  initializers: readonly Initializer[],
  source: string | undefined,
  file: string,
): Initializer[] {
  return initializers.map((initializer) => {
    const { data } = initializer;
    if (!('location' in data) && data.length < SMALL_BYTES) return initializer;
    const bytes = 'location' in data ? readRange(join(source!, data.location), data.offset, data.length) : data;
    // The padding keeps the next tensor aligned.
    const offset = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    appendFileSync(file, bytes);
    appendFileSync(file, new Uint8Array(-bytes.length & 63));
    return { ...initializer, data: { location: basename(file), offset, length: bytes.length } };
  });
}

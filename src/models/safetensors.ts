import { realpathSync } from 'node:fs';
import { readModelFile } from './model-file.js';
import { elementCount, readRange, type Tensor, type Tensors } from './tensors.js';

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

const FLOAT_BYTES: Partial<Record<string, number>> = { F64: 8, F32: 4, F16: 2, BF16: 2 };
const LONGEST_HEADER = 100_000_000;

/** The index of a safetensors file: eight bytes of length, a JSON header, then the values. */
export function readSafetensors(path: string): Tensors {
  return readModelFile(path, (size) => {
    const start = size < 8 ? Infinity : 8 + Number(readRange(path, 0, 8).readBigUInt64LE());
    if (start > Math.min(size, LONGEST_HEADER)) throw new Error('it has no whole safetensors header');
    const entries = JSON.parse(readRange(path, 8, start - 8).toString()) as Record<string, Entry>;
    delete entries.__metadata__;
    const file = realpathSync(path);
    const tensors = new Map<string, Tensor>();
    let stated = start;
    for (const [
      name,
      {
        dtype,
        shape,
        data_offsets: [begin, end],
      },
    ] of Object.entries(entries)) {
      const bytes = FLOAT_BYTES[dtype];
      if (begin < 0 || (bytes && end - begin !== bytes * elementCount(shape))) {
        throw new Error(`${name} does not fit its shape`);
      }
      tensors.set(name, { dtype, shape, file, offset: start + begin, length: end - begin });
      stated = Math.max(stated, start + end);
    }
    if (size !== stated) throw new Error(`it has ${size} bytes, not ${stated}`);
    return tensors;
  });
}

import { closeSync, openSync, readSync } from 'node:fs';
import { EnvironmentError } from '../errors.js';

/** Where a tensor lies on disk. Nothing is read until it is asked for. */
export interface Tensor {
  /** As safetensors names it: `F32`, `F16`, `BF16`, `I64` and so on. */
  readonly dtype: string;
  readonly shape: readonly number[];
  /** A real path: onnxruntime refuses external data behind a symbolic link. */
  readonly file: string;
  readonly offset: number;
  /** In bytes. */
  readonly length: number;
  /** In elements, and only where they do not lie row by row, as when PyTorch saves a transposed view. */
  readonly strides?: readonly number[];
}

export type Tensors = ReadonlyMap<string, Tensor>;

/** A tensor's values row by row, whichever type of float they are stored in. */
export function readFloats(tensor: Tensor): Float32Array {
  const stored = decodeFloats(readRange(tensor.file, tensor.offset, tensor.length), tensor);
  const { shape, strides } = tensor;
  if (!strides) return stored;
  return new Float32Array(elementCount(shape)).map((_, index) => {
    let place = 0;
    for (let axis = shape.length - 1, rest = index; axis >= 0; rest = Math.floor(rest / shape[axis--])) {
      place += (rest % shape[axis]) * strides[axis];
    }
    return stored[place];
  });
}

/** The values of a tensor of type `I32`. */
export function readIndices({ file, offset, length }: Tensor): Int32Array {
  return new Int32Array(readRange(file, offset, length).buffer);
}

export function elementCount(shape: readonly number[]): number {
  return shape.reduce((product, size) => product * size, 1);
}

/** Exactly `length` bytes of a file, in a buffer of their own. */
export function readRange(file: string, offset: number, length: number): Buffer<ArrayBuffer> {
  const bytes = Buffer.from(new ArrayBuffer(length));
  const descriptor = openSync(file, 'r');
  try {
    for (let done = 0; done < length;) {
      const read = readSync(descriptor, bytes, done, Math.min(length - done, 2 ** 30), offset + done);
      if (read === 0) throw new EnvironmentError(`${file} ends too early: download or copy it again`);
      done += read;
    }
  } finally {
    closeSync(descriptor);
  }
  return bytes;
}

/** The value of each float16, by its bits. */
let halves: Float32Array | undefined;

function decodeFloats({ buffer }: Buffer<ArrayBuffer>, { dtype, file }: Tensor): Float32Array {
  switch (dtype) {
    case 'F32':
      return new Float32Array(buffer);
    case 'F64':
      return new Float32Array(new Float64Array(buffer));
    case 'BF16':
      return new Float32Array(new Uint32Array(new Uint16Array(buffer)).map((bits) => bits << 16).buffer);
    case 'F16': {
      const values = (halves ??= Float32Array.from({ length: 2 ** 16 }, (_, bits) => fromHalf(bits)));
      const stored = new Uint16Array(buffer);
      const floats = new Float32Array(stored.length);
      for (let index = 0; index < stored.length; index++) floats[index] = values[stored[index]];
      return floats;
    }
    default:
      throw new EnvironmentError(`${file} holds weights of type ${dtype}: use a checkpoint that is not quantised`);
  }
}

function fromHalf(bits: number): number {
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

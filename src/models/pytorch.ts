import { realpathSync } from 'node:fs';
import pickleparser from 'pickleparser';
import yauzl from 'yauzl';
import { EnvironmentError } from '../errors.js';
import { damaged, readModelFile } from './model-file.js';
import { elementCount, readRange, type Tensor, type Tensors } from './tensors.js';

// `torch.save` writes a pickle of tensors that are views of storages, and the storages' raw bytes. The pickle is read
// as data: the few names in it that describe tensors get stand-ins, and any other name is refused.

interface Storage {
  readonly key: string;
  readonly dtype: string;
  readonly width: number;
  readonly count: number;
}

interface View {
  readonly storage: Storage;
  readonly start: number;
  readonly shape: number[];
  readonly strides: number[];
}

/** The pickled object, and where in the file each storage starts. */
interface Contents {
  state: unknown;
  places: ReadonlyMap<string, number>;
}

const STORAGE_TYPES = new Map<string, [dtype: string, width: number]>([
  ['torch.DoubleStorage', ['F64', 8]],
  ['torch.FloatStorage', ['F32', 4]],
  ['torch.HalfStorage', ['F16', 2]],
  ['torch.BFloat16Storage', ['BF16', 2]],
  ['torch.LongStorage', ['I64', 8]],
  ['torch.IntStorage', ['I32', 4]],
  ['torch.CharStorage', ['I8', 1]],
  ['torch.ByteStorage', ['U8', 1]],
  ['torch.BoolStorage', ['BOOL', 1]],
]);

const STAND_INS = new Map<string, (...values: never[]) => unknown>([
  ['collections.OrderedDict', (entries?: [string, unknown][]) => new Map(entries)],
  ['torch._utils._rebuild_parameter', (view: View) => view],
  [
    'torch._utils._rebuild_tensor_v2',
    (storage: Storage, start: number, shape: number[], strides: number[]): View => ({ storage, start, shape, strides }),
  ],
  ...[...STORAGE_TYPES].map(([name, type]) => [name, () => type] as const),
]);

const LEGACY_MAGIC = Buffer.from('80028a0a6cfc9c46f9206aa850192e', 'hex');
const LONGEST_LEGACY_PICKLES = 2 ** 24;

/** The index of a `pytorch_model.bin`, in its zip form or the one before PyTorch 1.6. */
export async function readPytorch(path: string): Promise<Tensors> {
  const { size, head } = readModelFile(path, (size) => ({
    size,
    head: readRange(path, 0, Math.min(size, LEGACY_MAGIC.length)),
  }));
  try {
    const { state, places } = head.equals(LEGACY_MAGIC) ? readLegacy(path, size) : await readZip(path);
    if (!(state instanceof Map)) throw new Error('it holds no state dict');
    const file = realpathSync(path);
    const tensors = new Map<string, Tensor>();
    for (const [name, view] of state as Map<string, Partial<View> | null>) {
      if (!view?.storage) continue;
      const tensor = tensorOf(view as View, file, places.get(view.storage.key) ?? NaN);
      if (!(tensor.offset + tensor.length <= size)) throw new Error(`${name} lies outside it`);
      tensors.set(name, tensor);
    }
    return tensors;
  } catch (error) {
    throw damaged(path, error);
  }
}

function tensorOf({ storage, start, shape, strides }: View, file: string, place: number): Tensor {
  const span = elementCount(shape) && 1 + shape.reduce((last, size, axis) => last + (size - 1) * strides[axis], 0);
  if (!(start >= 0 && start + span <= storage.count)) throw new Error('a tensor lies outside its storage');
  const isRowByRow = shape.every((size, axis) => size === 1 || strides[axis] === elementCount(shape.slice(axis + 1)));
  const { dtype, width } = storage;
  return { dtype, shape, file, offset: place + start * width, length: span * width, ...(!isRowByRow && { strides }) };
}

function parserFor(path: string, storages = new Map<string, Storage>()): pickleparser.Parser {
  return new pickleparser.Parser({
    unpicklingTypeOfDictionary: 'Map',
    nameResolver: {
      resolve(module, name) {
        const standIn = STAND_INS.get(`${module}.${name}`);
        if (standIn) return standIn as (...values: unknown[]) => unknown;
        throw new EnvironmentError(
          `${path} holds more than tensors (${module}.${name}), and dialeval runs no code from a checkpoint: save ` +
            'the model with save_pretrained',
        );
      },
    },
    persistentResolver: {
      resolve(id: unknown): Storage {
        const [, type, key, , count] = id as ['storage', () => [string, number], string, string, number];
        const [dtype, width] = type();
        storages.set(key, { key, dtype, width, count });
        return storages.get(key)!;
      },
    },
  });
}

async function readZip(path: string): Promise<Contents> {
  const archive = await yauzl.openPromise(path, { autoClose: false });
  const places = new Map<string, number>();
  let state: unknown;
  try {
    for await (const entry of archive.eachEntry()) {
      const [, isPickle, key] = /\/(?:(data\.pkl)|data\/(\w+))$/.exec(entry.fileName) ?? [];
      if (!isPickle && !key) continue;
      if (entry.compressionMethod !== 0) throw new Error('it is compressed, which torch.save never does');
      const { fileDataStart } = await archive.readLocalFileHeaderPromise(entry, { minimal: true });
      if (key) places.set(key, fileDataStart);
      else state = parserFor(path).parse(readRange(path, fileDataStart, entry.uncompressedSize));
    }
  } finally {
    archive.close();
  }
  return { state, places };
}

/** Pickles of a version, the platform, the state and the storages' keys; then each storage after its 8-byte count. */
function readLegacy(path: string, size: number): Contents {
  const storages = new Map<string, Storage>();
  const reader = new pickleparser.BufferReader(readRange(path, 0, Math.min(size, LONGEST_LEGACY_PICKLES)));
  reader.skip(LEGACY_MAGIC.length);
  const [, , state, keys] = Array.from({ length: 4 }, () => parserFor(path, storages).read<unknown>(reader));
  const places = new Map<string, number>();
  let place = reader.position;
  for (const key of keys as string[]) {
    const { count, width } = storages.get(key)!;
    places.set(key, place + 8);
    place += 8 + count * width;
  }
  return { state, places };
}

import { existsSync } from 'node:fs';
import { EnvironmentError, InputError, messageOf } from '../../errors.js';
import type { Runtime } from '../signal.js';
import { Graph } from './graph.js';
import { loadOnnxRuntime, openNative, type Provider } from './native.js';

export const GPU_PROVIDERS = ['cuda', 'webgpu'] as const;
type GpuProvider = (typeof GPU_PROVIDERS)[number];

export const REMEDIES: Record<GpuProvider, string> = {
  cuda:
    "it needs Linux on x64, an NVIDIA driver, CUDA, cuDNN and onnxruntime's CUDA provider: install dialeval again " +
    'with ONNXRUNTIME_NODE_INSTALL=cuda12, or use --device webgpu, which needs only the driver',
  webgpu:
    'it needs a GPU with a Vulkan, Direct3D 12 or Metal driver, and on Linux x64 and the Vulkan loader (libvulkan1)',
};

/** How far a device's float32 results may lie from the CPU's. */
export const TOLERANCE = 1e-4;

/** The device files of GPUs on Linux: Direct Rendering, NVIDIA, and WSL. */
const GPU_FILES = ['/dev/dri', '/dev/nvidiactl', '/dev/dxg'];

/** What a chain of matrix products gave on a device, and the seconds that it took once warm. */
export interface Trial {
  values: Float32Array;
  seconds: number;
}

const TRIAL_PRODUCTS = 8;

/** Multiplies square matrices of a size. Throws what onnxruntime throws if the device is missing. */
export async function trial(provider: Provider, size: number, threads: number | undefined): Promise<Trial> {
  const matrix = new Float32Array(size * size).map((_, place) => Math.sin(place * place) * Math.sqrt(2 / size));
  const graph = new Graph('fp32');
  const factor = graph.floats(matrix, [size, size]);
  let product = graph.input('matrix', 'float32', [null, size]);
  for (let step = 0; step < TRIAL_PRODUCTS; step++) product = graph.op('MatMul', [product, factor]);
  graph.output('product', product);
  const session = await openNative(graph, provider, threads);
  try {
    const feeds = { matrix: { data: matrix.map((value) => value * Math.sqrt(size)), dims: [size, size] } };
    await session.run(feeds);
    const start = performance.now();
    const { product: result } = await session.run(feeds);
    return { values: result.data, seconds: (performance.now() - start) / 1000 };
  } finally {
    await session.close();
  }
}

export function largestDifference(a: Float32Array, b: Float32Array): number {
  return a.reduce((most, value, place) => Math.max(most, Math.abs(value - b[place])), 0);
}

/** The cause in one of onnxruntime's messages, without the source locations before it. */
export function causeOf(error: unknown): string {
  const message = messageOf(error).trim();
  return (/Failed to (?:get a WebGPU|load library).*/.exec(message)?.[0] ?? message).split('\n')[0];
}

/**
 * The GPU that `auto` takes, if any. onnxruntime does not tell which adapter it got, so a GPU has to show that it is
 * real: it must agree with the CPU and outrun it, which a software device, run on that same CPU, cannot.
 */
export async function findRealGpu(threads: number | undefined): Promise<GpuProvider | undefined> {
  if (process.platform === 'linux' && !GPU_FILES.some((file) => existsSync(file))) return undefined;
  const size = 768;
  const cpu = await trial('cpu', size, threads);
  for (const provider of GPU_PROVIDERS) {
    const gpu = await trial(provider, size, threads).catch(() => undefined);
    if (gpu && gpu.seconds < cpu.seconds && largestDifference(gpu.values, cpu.values) < TOLERANCE) return provider;
  }
  return undefined;
}

async function decide({ device, precision, threads, observer }: Runtime): Promise<Provider> {
  await loadOnnxRuntime();
  if (device === 'cuda' || device === 'webgpu') {
    if (precision === 'int8') throw new InputError(`--precision int8 is for the CPU: on ${device}, use fp16`);
    await trial(device, 4, threads).catch((error: unknown) => {
      throw new EnvironmentError(`--device ${device} is not available (${causeOf(error)}): ${REMEDIES[device]}`);
    });
    return device;
  }
  if (device === 'cpu' && precision === 'fp16')
    throw new InputError('--precision fp16 is for GPUs: on the CPU, use int8');
  const gpu = device === 'auto' && precision !== 'int8' ? await findRealGpu(threads) : undefined;
  if (gpu) observer.note(`Models run on the GPU, through ${gpu} (--device cpu keeps them off it).`);
  if (!gpu && precision === 'fp16') {
    throw new EnvironmentError('--precision fp16 needs a GPU, and none was found: see "dialeval doctor", or use int8');
  }
  return gpu ?? 'cpu';
}

const decisions = new WeakMap<Runtime, Promise<Provider>>();

/** The device of a run, decided once. One that was asked for and is missing is an error, never the CPU. */
export async function deviceOf(runtime: Runtime): Promise<Provider> {
  const decision = decisions.get(runtime) ?? decide(runtime);
  decisions.set(runtime, decision);
  return (runtime.deviceUsed = await decision);
}

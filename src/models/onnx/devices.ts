import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { EnvironmentError, InputError, messageOf } from '../../errors.js';
import type { ModelSettings, Runtime } from '../signal.js';
import { cudaRemedy } from './cuda.js';
import { loadOnnxRuntime } from './binding.js';
import type { Provider } from './native.js';
import { largestDifference, openEmpty, touch, trialSpeed, trialStates } from './trial.js';

export const GPU_PROVIDERS = ['cuda', 'webgpu'] as const;
type GpuProvider = (typeof GPU_PROVIDERS)[number];

export const REMEDIES: Record<GpuProvider, () => string> = {
  cuda: cudaRemedy,
  webgpu: () =>
    'it needs a GPU with a Vulkan, Direct3D 12 or Metal driver. On Linux it also needs an x64 processor and the ' +
    'Vulkan loader (libvulkan1)',
};

/** How far a device's float32 results may lie from the CPU's. */
export const TOLERANCE = 1e-4;

/** The device files of GPUs on Linux: Direct Rendering, NVIDIA, and WSL. */
const GPU_FILES = ['/dev/dri', '/dev/nvidiactl', '/dev/dxg'];

/** The cause in one of onnxruntime's messages, without the source locations before it. */
export function causeOf(error: unknown): string {
  const message = messageOf(error).trim();
  return (/Failed to (?:get a WebGPU|load).*/.exec(message)?.[0] ?? message).split('\n')[0];
}

export function mayHaveGpu(): boolean {
  return process.platform !== 'linux' || GPU_FILES.some((file) => existsSync(file));
}

/** What a device did in its trials. */
export interface Examination {
  /** The largest, from the CPU's results. */
  difference: number;
  gflops: number;
}

export async function examine(
  provider: Provider,
  time = (): Promise<number> => trialSpeed(provider, undefined),
): Promise<Examination> {
  const difference = largestDifference(await trialStates(provider, 'fp32'), await trialStates('cpu', 'fp32'));
  return { difference, gflops: await time() };
}

/**
 * Whether `auto` takes a GPU. onnxruntime does not tell which adapter it got, so a GPU has to show that it is real:
 * it must agree with the CPU and outrun it, which a software device, run on that same CPU, cannot.
 */
export function isWorthUsing(gpu: Examination, cpuGflops: number): boolean {
  return gpu.difference < TOLERANCE && gpu.gflops > cpuGflops;
}

/** Timing a device takes longer than many runs do, so its speed is remembered for the day. */
async function speedOf(provider: Provider, { threads, memory }: Runtime): Promise<number> {
  const key = JSON.stringify([hostname(), new Date().toDateString(), provider, threads]);
  const known = memory?.lookUp([key])[0] as number | undefined;
  const gflops = known ?? (await trialSpeed(provider, threads));
  if (known === undefined) memory?.put(key, gflops);
  return gflops;
}

async function findGpu(runtime: Runtime): Promise<GpuProvider | undefined> {
  if (!mayHaveGpu()) return undefined;
  for (const provider of GPU_PROVIDERS) {
    const gpu = await examine(provider, () => speedOf(provider, runtime)).catch(() => undefined);
    if (gpu && isWorthUsing(gpu, await speedOf('cpu', runtime))) return provider;
  }
  return undefined;
}

/** Starts the driver of a GPU that was named, so that it does so while the input is read. `checkDevice` reports a failure. */
export async function startDevice({ device }: ModelSettings): Promise<void> {
  if (device === 'cuda' || device === 'webgpu')
    await openEmpty(device).then(
      (session) => void session.close().catch(() => undefined),
      () => undefined,
    );
}

/** Refuses a GPU that was named and is missing, also for a run that the cache answers in full. */
export async function checkDevice({ device, precision }: Runtime): Promise<void> {
  if (device !== 'cuda' && device !== 'webgpu') return;
  if (precision === 'int8') throw new InputError(`--precision int8 is for the CPU: on ${device}, use fp16`);
  await loadOnnxRuntime();
  await touch(device).catch((error: unknown) => {
    throw new EnvironmentError(`--device ${device} is not available (${causeOf(error)}): ${REMEDIES[device]()}`);
  });
}

async function decide(runtime: Runtime): Promise<Provider> {
  const { device, precision, observer } = runtime;
  await loadOnnxRuntime();
  if (device === 'cuda' || device === 'webgpu') return device;
  if (device === 'cpu' && precision === 'fp16')
    throw new InputError('--precision fp16 is for GPUs: on the CPU, use int8');
  const gpu = device === 'auto' && precision !== 'int8' ? await findGpu(runtime) : undefined;
  if (gpu) observer.note(`Models run on the GPU, through ${gpu} (--device cpu keeps them off it).`);
  if (!gpu && precision === 'fp16') {
    throw new EnvironmentError('--precision fp16 needs a GPU, and none was found: see "dialeval doctor", or use int8');
  }
  return gpu ?? 'cpu';
}

const decisions = new WeakMap<Runtime, Promise<Provider>>();

/** The device of a run, decided once. One that was named is never replaced by the CPU. */
export async function deviceOf(runtime: Runtime): Promise<Provider> {
  const decision = decisions.get(runtime) ?? decide(runtime);
  decisions.set(runtime, decision);
  return (runtime.deviceUsed = await decision);
}

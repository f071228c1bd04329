import { availableParallelism, cpus, totalmem } from 'node:os';
import { messageOf } from '../../errors.js';
import {
  causeOf,
  type Examination,
  examine,
  GPU_PROVIDERS,
  isWorthUsing,
  mayHaveGpu,
  REMEDIES,
  TOLERANCE,
} from '../onnx/devices.js';
import { loadOnnxRuntime } from '../onnx/binding.js';
import type { Provider } from '../onnx/native.js';
import { threadLimit } from '../onnx/threads.js';
import { trialStates } from '../onnx/trial.js';
import type { Precision } from '../signal.js';
import { VERSION } from '../../package.js';

export interface DeviceCheck {
  device: Provider;
  available: boolean;
  precisions: Precision[];
  /** The largest difference from the CPU in float32, on a small made-up encoder. */
  difference: number | null;
  agrees: boolean | null;
  /** In float32 matrix products. */
  gflops: number | null;
  problem?: string;
}

export interface Diagnosis {
  schema: 1;
  dialeval: string;
  node: string;
  platform: string;
  processor: string;
  threads: number;
  memory_bytes: number;
  onnxruntime: string | null;
  devices: DeviceCheck[];
  /** What `--device auto` picks; `null` where no model can run. */
  auto: Provider | null;
}

function missing(device: Provider, problem: string): DeviceCheck {
  return { device, available: false, precisions: [], difference: null, agrees: null, gflops: null, problem };
}

function working(device: Provider, precisions: Precision[], { difference, gflops }: Examination): DeviceCheck {
  const agrees = difference < TOLERANCE;
  const problem = agrees ? undefined : "its results differ from the CPU's: do not use it, and try a newer driver";
  return { device, available: true, precisions, difference, agrees, gflops, problem };
}

async function checkDevices(): Promise<Pick<Diagnosis, 'onnxruntime' | 'devices' | 'auto'>> {
  let onnxruntime: string;
  try {
    onnxruntime = (await loadOnnxRuntime()).env.versions.common;
  } catch (error) {
    return { onnxruntime: null, devices: [missing('cpu', messageOf(error))], auto: null };
  }
  const cpu = await examine('cpu');
  const devices = [working('cpu', ['fp32', 'int8'], cpu)];
  let auto: Provider | undefined;
  for (const device of GPU_PROVIDERS) {
    try {
      const gpu = await examine(device);
      const half = await trialStates(device, 'fp16').catch(() => undefined);
      devices.push(working(device, half ? ['fp32', 'fp16'] : ['fp32'], gpu));
      if (mayHaveGpu() && isWorthUsing(gpu, cpu.gflops)) auto ??= device;
    } catch (error) {
      devices.push(missing(device, `${causeOf(error)}: ${REMEDIES[device]()}`));
    }
  }
  return { onnxruntime, devices, auto: auto ?? 'cpu' };
}

/** What this machine can run. Downloads nothing. */
export async function diagnose(): Promise<Diagnosis> {
  return {
    schema: 1,
    dialeval: VERSION,
    node: process.versions.node,
    platform: `${process.platform} ${process.arch}`,
    processor: cpus().at(0)?.model.trim() ?? 'unknown',
    threads: threadLimit() ?? availableParallelism(),
    memory_bytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
    ...(await checkDevices()),
  };
}

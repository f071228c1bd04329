import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UNOBSERVED } from '../../src/observer.js';
import { causeOf, TOLERANCE } from '../../src/models/onnx/devices.js';
import type { Provider } from '../../src/models/onnx/native.js';
import { tokenBudgetOf } from '../../src/models/onnx/session.js';
import { largestDifference } from '../../src/models/onnx/trial.js';
import type { Precision, Runtime, Tuning } from '../../src/models/signal.js';
import type { DeviceCheck } from '../../src/models/doctor/diagnosis.js';
import { MODEL_SIZES, SeededModel } from './seeded-model.js';
import { bertscoreWorkload, graphWorkloads, type Workload } from './workloads.js';

export type SizeName = keyof typeof MODEL_SIZES;

/** One workload, run in one way on one device. */
export interface Trial {
  device: Provider;
  precision: Precision;
  size: SizeName;
  /** A model type, or `bertscore` for the runs that are there to be timed. */
  graph: string;
  /** Only for `bertscore`. */
  pairs?: number;
  tokens_per_batch: number;
  /** Scoring never uses fused attention, so such a trial may disagree without failing the check. */
  fused_attention: boolean;
  /** The largest difference from the CPU in float32; `null` if the trial did not finish. */
  difference: number | null;
  agrees: boolean;
  /** From when the model is loaded. */
  seconds: number | null;
  load_seconds: number | null;
  problem?: string;
}

/** The lower precisions round coarsely, so their bounds only tell a sound result from a broken one. */
const TOLERANCES: Record<Precision, number> = { fp32: TOLERANCE, fp16: 0.05, int8: 0.05 };

/** The batches to time, as multiples of the device's usual one. */
const BATCH_FACTORS = [1, 0.25, 0.5, 2, 4];
/** A device gets pairs in proportion to its speed, so that a timed run lasts a few seconds. A profile has to stay small. */
const PAIRS = { perGflops: 0.5, most: 5000, profiled: 200 };
/** The pairs whose scores are compared with the CPU's, which could not score all that a GPU does in the time. */
const COMPARED_PAIRS = 8;

export interface FullCheckOptions {
  /** By default real, but small for a device that is slower than the CPU. */
  size?: SizeName;
  /** Also runs BERTScore under onnxruntime's profiler, and saves a profile for each device in this folder. */
  profileFolder?: string;
}

/**
 * Runs every kind of graph on each GPU in each of its precisions, and compares it with the CPU. Then it times BERTScore
 * on every device in batches of several sizes, and last with fused attention, which is the likeliest to stop a driver.
 */
export async function* fullCheck(
  devices: readonly DeviceCheck[],
  options: FullCheckOptions = {},
): AsyncGenerator<Trial> {
  const folder = mkdtempSync(join(tmpdir(), 'dialeval-gpu-kit-'));
  try {
    const available = devices.filter((check) => check.available);
    const sizeOf = ({ gflops }: DeviceCheck): SizeName =>
      options.size ?? (gflops! < available[0].gflops! ? 'small' : 'real');
    // The CPU is listed first and checked last, so that a check that is cut short has seen the GPUs.
    for (const check of available.toReversed()) yield* checkDevice(check, sizeOf(check), folder, options);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function hasPassed(trials: readonly Trial[]): boolean {
  return trials.every((trial) => trial.agrees || trial.fused_attention);
}

async function* checkDevice(
  { device, precisions, gflops }: DeviceCheck,
  size: SizeName,
  folder: string,
  { profileFolder }: FullCheckOptions,
): AsyncGenerator<Trial> {
  const model = new SeededModel(MODEL_SIZES[size], folder);
  const usualBatch = tokenBudgetOf(device);
  const graphs = device === 'cpu' ? [] : [...graphWorkloads(model)];
  async function* inEachPrecision(what: Partial<Setting>, work: Workload, expected: number[]): AsyncGenerator<Trial> {
    for (const precision of precisions) {
      const usual = { graph: 'bertscore', tokens_per_batch: usualBatch, fused_attention: false };
      yield await attempt({ device, precision, size, ...usual, ...what }, work, expected);
    }
  }
  for (const [graph, work] of graphs) yield* inEachPrecision({ graph }, work, await work(runtimeOf('cpu', 'fp32')));

  const pairs = Math.min(Math.max(Math.round(PAIRS.perGflops * gflops!), COMPARED_PAIRS), PAIRS.most);
  const bertscore = (count: number): Workload => bertscoreWorkload(model, count);
  const [work, expected] = [bertscore(pairs), await bertscore(COMPARED_PAIRS)(runtimeOf('cpu', 'fp32'))];
  for (const factor of BATCH_FACTORS)
    yield* inEachPrecision({ pairs, tokens_per_batch: factor * usualBatch }, work, expected);
  if (profileFolder) {
    const tuning = { profilePrefix: join(profileFolder, `profile-${device}`) };
    await bertscore(Math.min(pairs, PAIRS.profiled))(runtimeOf(device, 'fp32', tuning));
  }
  yield* inEachPrecision({ pairs, fused_attention: true }, work, expected);
}

type Setting = Omit<Trial, 'difference' | 'agrees' | 'seconds' | 'load_seconds'>;

function runtimeOf(device: Provider, precision: Precision, tuning?: Tuning): Runtime {
  return { device, precision, tuning, offline: true, threads: undefined, observer: UNOBSERVED };
}

/** `expected` holds the CPU's numbers for the first inputs of the work. */
async function attempt(setting: Setting, work: Workload, expected: readonly number[]): Promise<Trial> {
  const { device, precision, tokens_per_batch: tokensPerBatch, fused_attention: fusesAttention } = setting;
  const started = performance.now();
  let loaded = started;
  const observer: Runtime['observer'] = {
    ...UNOBSERVED,
    start(...task) {
      loaded = performance.now();
      return UNOBSERVED.start(...task);
    },
  };
  try {
    const values = await work({ ...runtimeOf(device, precision, { tokensPerBatch, fusesAttention }), observer });
    const times = { seconds: (performance.now() - loaded) / 1000, load_seconds: (loaded - started) / 1000 };
    const difference = largestDifference(expected, values);
    return { ...setting, difference, agrees: difference < TOLERANCES[precision], ...times };
  } catch (error) {
    return { ...setting, difference: null, agrees: false, seconds: null, load_seconds: null, problem: causeOf(error) };
  }
}

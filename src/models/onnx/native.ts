import { constants, copyFileSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { InferenceSession } from 'onnxruntime-node';
import { EnvironmentError, messageOf } from '../../errors.js';
import type { Device } from '../signal.js';
import { Graph } from './graph.js';
import { threadLimit } from './threads.js';

/** A device itself, as opposed to the wish `auto`. */
export type Provider = Exclude<Device, 'auto'>;

export interface Feed {
  data: Float32Array | Int32Array | BigInt64Array;
  dims: readonly number[];
}
export type Feeds = Record<string, Feed>;
export type Results<Data = Float32Array> = Record<string, { data: Data; dims: readonly number[] }>;

/** A graph, loaded on a device. */
export interface NativeSession {
  readonly inputNames: readonly string[];
  readonly outputNames: readonly string[];
  run<Data = Float32Array>(feeds: Feeds): Promise<Results<Data>>;
  /** A session that is still open when the process ends can abort it. */
  close(): Promise<void>;
}

const FATAL_ONLY = 4;
/** On the CPU these fused operators take two to four times as long as their parts. */
const SLOW_FUSIONS = ['SkipLayerNormFusion', 'BiasGeluFusion'];

export async function loadOnnxRuntime(): Promise<typeof import('onnxruntime-node')> {
  // The native libraries read both when the first session is made. TF32 would round float32 products to 10 bits.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  process.env.NVIDIA_TF32_OVERRIDE = '0';
  try {
    const { default: onnx } = await import('onnxruntime-node');
    onnx.env.logLevel = 'fatal';
    return onnx;
  } catch (error) {
    throw new EnvironmentError(
      `onnxruntime does not load on ${process.platform} ${process.arch}, so no model can run ` +
        `(${messageOf(error).split('\n')[0]}): --preset lexical and --preset overlap need none`,
      { cause: error },
    );
  }
}

/** An exported ONNX file and then its files of external data, each by its name with its path. */
export type Export = ReadonlyMap<string, string>;

/** Loads a graph or an export. Weights that onnxruntime cannot take from where they are go through a temporary folder. */
export async function openNative(
  model: Graph | Export,
  provider: Provider,
  threads: number | undefined,
  profilePrefix?: string,
): Promise<NativeSession> {
  const open = (source: Graph | string): Promise<NativeSession> => load(source, provider, threads, profilePrefix);
  if (model instanceof Graph ? !model.isOverfull() : liesTogether(model))
    return open(model instanceof Graph ? model : [...model.values()][0]);
  const folder = mkdtempSync(join(tmpdir(), 'dialeval-weights-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  try {
    if (model instanceof Graph) model.moveWeightsTo(folder);
    else for (const [name, path] of model) copyFileSync(path, join(folder, basename(name)), constants.COPYFILE_FICLONE);
    const session = await open(model instanceof Graph ? model : join(folder, basename([...model.keys()][0])));
    return { ...session, close: () => session.close().finally(remove) };
  } catch (error) {
    remove();
    throw error;
  }
}

/** onnxruntime refuses external data that links lead out of the model's real folder, as they do into a shared store. */
function liesTogether(files: Export): boolean {
  return new Set(Array.from(files.values(), (path) => dirname(realpathSync(path)))).size === 1;
}

async function load(
  model: Graph | string,
  provider: Provider,
  threads: number | undefined,
  profilePrefix: string | undefined,
): Promise<NativeSession> {
  const onnx = await loadOnnxRuntime();
  const { weightsFolder, runsOnce = false }: Partial<Graph> = typeof model === 'string' ? {} : model;
  const options: InferenceSession.SessionOptions = {
    executionProviders: [provider],
    intraOpNumThreads: threads ?? threadLimit() ?? 0,
    // No two batches have the same shape.
    enableMemPattern: false,
    logSeverityLevel: FATAL_ONLY,
    graphOptimizationLevel: runsOnce ? 'disabled' : provider === 'webgpu' ? 'basic' : 'all',
    ...(profilePrefix && { enableProfiling: true, profileFilePrefix: profilePrefix }),
    extra: {
      session: {
        ...(weightsFolder && { model_external_initializers_file_folder_path: weightsFolder }),
        disable_prepacking: runsOnce ? '1' : '0',
      },
      optimization: provider === 'cpu' ? { disable_specified_optimizers: SLOW_FUSIONS.join(';') } : {},
    },
  };
  const session = await (typeof model === 'string'
    ? onnx.InferenceSession.create(model, options)
    : onnx.InferenceSession.create(await model.encode(), options));
  return {
    inputNames: session.inputNames,
    outputNames: session.outputNames,
    async run<Data>(feeds: Feeds) {
      const tensors = Object.entries(feeds).map(
        ([name, { data, dims }]) => [name, new onnx.Tensor(data, dims)] as const,
      );
      return (await session.run(Object.fromEntries(tensors))) as unknown as Results<Data>;
    },
    close() {
      if (profilePrefix) session.endProfiling();
      return session.release();
    },
  };
}

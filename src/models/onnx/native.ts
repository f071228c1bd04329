import { constants, copyFileSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { InferenceSession } from 'onnxruntime-node';
import type { Device } from '../signal.js';
import { type NativeSession, openHere } from './binding.js';
import { Graph } from './graph.js';
import { sessionThread } from './session-thread.js';
import { threadLimit } from './threads.js';

/** A device itself, as opposed to the wish `auto`. */
export type Provider = Exclude<Device, 'auto'>;

const FATAL_ONLY = 4;
/** On the CPU these fused operators take two to four times as long as their parts. */
const SLOW_FUSIONS = ['SkipLayerNormFusion', 'BiasGeluFusion'];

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
  const source = typeof model === 'string' ? model : await model.encode();
  // A GPU works while this thread tokenizes and adds up. The CPU has no core to spare for that.
  return provider === 'cpu' ? openHere(source, options) : sessionThread.open(source, options);
}

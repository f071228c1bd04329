/** onnxruntime's sessions, on the thread that calls them. Loading and running block that thread. */
import type { InferenceSession } from 'onnxruntime-node';
import { EnvironmentError, messageOf } from '../../errors.js';

export interface Feed {
  data: Float32Array | Int32Array | BigInt64Array;
  dims: readonly number[];
}
export type Feeds = Record<string, Feed>;
export type Results<Data = Float32Array> = Record<string, { data: Data; dims: readonly number[] }>;

export interface Ports {
  readonly inputNames: readonly string[];
  readonly outputNames: readonly string[];
}

/** A graph on a device. */
export interface NativeSession {
  /** Settles once the model has loaded. A run may be asked for before that. */
  readonly loaded: Promise<Ports>;
  run<Data = Float32Array>(feeds: Feeds): Promise<Results<Data>>;
  /** A session that is still open when the process ends can abort it. */
  close(): Promise<void>;
}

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

/** `model` is the bytes of a graph, or the path of a file. */
export async function openHere(
  model: Uint8Array | string,
  options: InferenceSession.SessionOptions,
): Promise<NativeSession> {
  const onnx = await loadOnnxRuntime();
  const session = await onnx.InferenceSession.create(model as Uint8Array, options);
  return {
    loaded: Promise.resolve({ inputNames: session.inputNames, outputNames: session.outputNames }),
    async run<Data>(feeds: Feeds) {
      const tensors = Object.entries(feeds).map(
        ([name, { data, dims }]) => [name, new onnx.Tensor(data, dims)] as const,
      );
      const outputs = Object.entries(await session.run(Object.fromEntries(tensors)));
      return Object.fromEntries(outputs.map(([name, { data, dims }]) => [name, { data: data as Data, dims }]));
    },
    close() {
      if (options.enableProfiling) session.endProfiling();
      return session.release();
    },
  };
}

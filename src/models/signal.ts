import type { Observer } from '../observer.js';
import type { Judge } from './judge/judge.js';

export const DEVICES = ['auto', 'cpu', 'cuda', 'webgpu'] as const;
export const PRECISIONS = ['fp32', 'fp16', 'int8'] as const;
export type Device = (typeof DEVICES)[number];
export type Precision = (typeof PRECISIONS)[number];

/** All that can change a value, by name. */
export type SignatureFields = Readonly<Record<string, string | number | boolean>>;

/** How models are fetched and run. */
export interface ModelSettings {
  readonly device: Device;
  readonly precision: Precision;
  readonly offline: boolean;
  readonly threads: number | undefined;
  /** Every command that scores has one, which is idle until a metric asks it. */
  readonly judge?: Judge;
}

/** The settings of one run's models, and who watches them. */
export interface Runtime extends ModelSettings {
  readonly observer: Observer;
  /** Set when a model first runs, to the device that it ran on. */
  deviceUsed?: string;
  /** What earlier runs found out about this machine. A run without the cache has none. */
  readonly memory?: { lookUp(keys: readonly string[]): unknown[]; put(key: string, value: unknown): void };
  readonly tuning?: Tuning;
}

/** Other ways to run a model, which the GPU kit in `bench/` tries so as to show what is worth changing for a device. */
export interface Tuning {
  readonly tokensPerBatch?: number;
  readonly fusesAttention?: boolean;
  /** onnxruntime saves its profile in a file whose path starts with this. */
  readonly profilePrefix?: string;
}

/** What a signal is asked about: one text, or a few that belong together, such as a response and its reference. */
export type Texts = readonly string[];

/**
 * What a model gives for texts: a list of numbers, or any other `Value` that JSON can hold. It depends on those texts
 * and the signature alone, never on the batch, so it can be cached and shared between metrics. Making a signal is cheap:
 * it loads no weights and no native code.
 */
export interface Signal<Value = readonly number[]> {
  /** Signals with equal signatures are one signal. The run adds its precision. */
  readonly signature: SignatureFields;
  /** Signals that name the same pass are computed in one call, so that a text goes through their model once. */
  readonly pass: string;
  /** Another machine computes it, so the device and the precision here do not bear on it. */
  readonly isRemote?: boolean;
  /** Delivers every input of every job. It is called on the first signal of a pass, with the jobs of all. */
  compute(jobs: readonly SignalJob<Value>[], runtime: Runtime): Promise<void>;
}

export interface SignalJob<Value = readonly number[]> {
  readonly signal: Signal<Value>;
  /** Distinct, and not in the cache. */
  readonly inputs: readonly Texts[];
  /** Hands over the value of `inputs[index]`, in any order, as soon as it is known. It is cached by default. */
  deliver(index: number, value: Value, isCached?: boolean): void;
}

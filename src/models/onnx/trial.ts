import { attend } from '../encoder/attention.js';
import { Layout } from '../encoder/layout.js';
import { pack } from '../encoder/packing.js';
import type { Precision } from '../signal.js';
import { Graph, type Value } from './graph.js';
import type { NativeSession } from './binding.js';
import { openNative, type Provider } from './native.js';

/** Tries of a device that need no download. Each throws what onnxruntime throws if the device is missing. */

const TRIAL_HEADS = { heads: 2, size: 64 };

/** Numbers that look random, with mean 0 and the given spread. */
function noise(count: number, seed: number, spread: number): Float32Array {
  return new Float32Array(count).map((_, place) => Math.SQRT2 * spread * Math.sin((place + seed) ** 2));
}

async function using<Result>(
  opening: Promise<NativeSession>,
  use: (session: NativeSession) => Promise<Result>,
): Promise<Result> {
  const session = await opening;
  return use(session).finally(() => session.close());
}

/** Opens a device with no work for it. */
export function openEmpty(provider: Provider): Promise<NativeSession> {
  const graph = new Graph('fp32');
  graph.output('same', graph.input('value', 'float32', [1]));
  return openNative(graph, provider, 1);
}

export const touch = (provider: Provider): Promise<unknown> => using(openEmpty(provider), (session) => session.loaded);

/**
 * A made-up encoder layer that gives the mean states of texts. It has every operator that real graphs run on a GPU,
 * since a device can lack the library behind just a few of them, as CUDA does without cuDNN.
 */
export function trialGraph(precision: Precision): { graph: Graph; layout: Layout } {
  const size = TRIAL_HEADS.heads * TRIAL_HEADS.size;
  const graph = new Graph(precision);
  const layout = new Layout(graph, 'trial');
  const input = graph.input('states', 'float32', [null, size]);
  const weights = [1, 2, 3].map((seed) => graph.floats(noise(size * size, seed, size ** -0.5), [size, size]));
  const projections = weights.map((weight) => layout.toRows(graph.op('Gemm', [input, weight], { transB: 1 })));
  const sum = graph.op('Add', [
    graph.op('Gelu', [attend(graph, layout, projections, { ...TRIAL_HEADS, sees: 'past' })]),
    input,
  ]);
  const hidden = graph.op('LayerNormalization', [sum, graph.floats(new Float32Array(size).fill(1))]);
  graph.output('means', layout.meanOfTokens(throughOtherOperators(graph, hidden)));
  return { graph, layout };
}

/** Keeps the shape of `[tokens, size]`, and values near 1. */
function throughOtherOperators(graph: Graph, states: Value): Value {
  const axis = graph.integers([1]);
  const [left, right] = graph.opWithOutputs(2, 'Split', [states], { axis: 1 });
  const joined = graph.op('Concat', [graph.op('Tanh', [graph.op('FastGelu', [left])]), graph.op('Relu', [right])], {
    axis: 1,
  });
  const unit = graph.op('Div', [joined, graph.op('ReduceL2', [joined], { axes: [1] })]);
  const shifted = graph.op('Sub', [unit, graph.op('ReduceMax', [unit], { axes: [1] })]);
  const [largest] = graph.opWithOutputs(2, 'TopK', [unit, axis]);
  const total = graph.op('Log', [graph.op('ReduceSum', [graph.op('Exp', [shifted]), axis])]);
  const firsts = graph.op('Unsqueeze', [graph.input('firsts', 'int32', [null]), axis]);
  return graph.op('Add', [
    graph.op('Div', [states, graph.op('Add', [total, largest])]),
    graph.op('GatherElements', [shifted, firsts], { axis: 1 }),
  ]);
}

export function trialStates(provider: Provider, precision: Precision): Promise<Float32Array> {
  const { graph, layout } = trialGraph(precision);
  const packing = pack([70, 41, 24, 5].map((length) => ({ ids: new Int32Array(length) })));
  const { tokens } = packing;
  const size = TRIAL_HEADS.heads * TRIAL_HEADS.size;
  const feeds = {
    ...layout.feeds(packing),
    states: { data: noise(tokens * size, 0, 1), dims: [tokens, size] },
    firsts: { data: new Int32Array(tokens), dims: [tokens] },
  };
  return using(openNative(graph, provider, 1), async (session) => (await session.run(feeds)).means.data);
}

export function largestDifference(a: ArrayLike<number>, b: ArrayLike<number>): number {
  return Array.from(a).reduce((most, value, place) => Math.max(most, Math.abs(value - b[place])), 0);
}

const SIZE = 512;
const PRODUCTS = 16;
const ENOUGH_MILLISECONDS = 20;
const MOST_ROWS = 4096;

/** Billions of float32 operations a second in matrix products, which grow until they take long enough to time. */
export function trialSpeed(provider: Provider, threads: number | undefined): Promise<number> {
  const graph = new Graph('fp32');
  const weight = graph.floats(noise(SIZE * SIZE, 0, SIZE ** -0.5), [SIZE, SIZE]);
  let product = graph.input('rows', 'float32', [null, SIZE]);
  for (let step = 0; step < PRODUCTS; step++) product = graph.op('Gemm', [product, weight], { transB: 1 });
  graph.output('product', product);
  return using(openNative(graph, provider, threads), async (session) => {
    for (let rows = 16; ; rows *= 4) {
      const feeds = { rows: { data: new Float32Array(rows * SIZE).fill(1), dims: [rows, SIZE] } };
      await session.run(feeds);
      const start = performance.now();
      await session.run(feeds);
      const milliseconds = performance.now() - start;
      if (milliseconds > ENOUGH_MILLISECONDS || rows >= MOST_ROWS)
        return (2 * rows * SIZE * SIZE * PRODUCTS) / milliseconds / 1e6;
    }
  });
}

import { Graph, type Value } from '../onnx/graph.js';
import type { Results } from '../onnx/binding.js';
import { withSession } from '../onnx/session.js';
import type { Runtime } from '../signal.js';
import type { Tokenizer } from '../tokenizer.js';
import type { Body } from './body.js';
import type { Depth } from './branch.js';
import { type Multiply, multiplyFloats } from './network.js';

/**
 * Products in 8-bit integers. An encoder's states have channels up to 40 times the median, which one scale cannot
 * hold. So each input channel is divided by sqrt(its largest state / its largest weight) and its weights are multiplied
 * by the same (SmoothQuant, Xiao et al. 2023); then each token and each output channel gets a scale of its own.
 */

/** The largest states are found on these fixed texts, never on the user's, so that no value depends on other rows. */
const CALIBRATION_TEXTS = [
  'Oh no! Are you all right?',
  'That is wonderful news, congratulations.',
  'i lost my keys again and i am so annoyed with myself .',
  "I'm sorry to hear that. How long had you known each other?",
  'We drove 300 miles to see my grandmother, but the road was closed.',
  'haha yeah, me too',
  'Have you tried talking to your manager about it? It might help.',
  'The film (released in 1994) was "too long", critics said; I LOVED it!',
  'Here are two options:\n\n1. **Rest** for a day.\n2. Call a doctor.',
  'What do you like to cook on weekends?',
  'Thanks... I was terrified, but everything turned out fine :)',
  'No.',
];

const STATE_LEVELS = 127;
/** Seven bits: without VNNI, the processor adds pairs of products in 16 bits, which eight would overflow. */
const WEIGHT_LEVELS = 63;
const STATE_ZERO = 128;
const SMALLEST = 1e-6;

/** The largest absolute value along an axis, never 0. */
function peak(graph: Graph, value: Value, axis: number): Value {
  const highest = graph.op('ReduceMax', [value], { axes: [axis] });
  const lowest = graph.op('ReduceMin', [value], { axes: [axis] });
  return graph.op('Max', [highest, graph.op('Neg', [lowest]), graph.floats([SMALLEST], [])]);
}

/** Multiplies as usual, and adds outputs that hold each product's smoothing and quantised weights. */
function calibrating(): Multiply {
  const calibrated = new Set<string>();
  return (graph, input, maps) => {
    if (calibrated.has(maps[0].name)) return multiplyFloats(graph, input, maps);
    calibrated.add(maps[0].name);
    const scalar = (value: number): Value => graph.floats([value], []);
    const weightPeaks = graph.op(
      'Max',
      maps.map(({ weight }) => peak(graph, weight, 0)),
    );
    const logRatio = graph.op('Log', [graph.op('Div', [peak(graph, input, 0), weightPeaks])]);
    // Coarse steps hide the last bits, in which processors differ.
    const steps = graph.op('Round', [graph.op('Mul', [logRatio, scalar(2)])]);
    const smoothing = graph.op('Exp', [graph.op('Div', [steps, scalar(4)])]);
    for (const { name, weight } of maps) {
      graph.output(`${name}.smoothing`, graph.op('Reciprocal', [smoothing]));
      const smoothed = graph.op('Mul', [weight, smoothing]);
      const scales = graph.op('Div', [peak(graph, smoothed, 1), scalar(WEIGHT_LEVELS)]);
      const zero = graph.constant('int8', new Int8Array(1), []);
      const levels = graph.op('QuantizeLinear', [graph.op('Div', [smoothed, scales]), scalar(1), zero]);
      graph.output(`${name}.levels`, graph.op('Transpose', [levels]), 'int8');
      graph.output(`${name}.scales`, scales);
    }
    return multiplyFloats(graph, input, maps);
  };
}

function quantized(calibration: Results<Float32Array | Int8Array>): Multiply {
  return (graph, input, maps) => {
    const zero = graph.constant('uint8', Uint8Array.of(STATE_ZERO), []);
    const step = graph.floats([1 / STATE_LEVELS], []);
    const smoothed = graph.op('Mul', [input, graph.floats(calibration[`${maps[0].name}.smoothing`].data)]);
    const peaks = peak(graph, smoothed, 1);
    const states = graph.op('QuantizeLinear', [
      graph.op('Mul', [smoothed, graph.op('Reciprocal', [peaks])]),
      step,
      zero,
    ]);
    return maps.map(({ name, bias }) => {
      const { data, dims } = calibration[`${name}.levels`];
      const scales = graph.floats(calibration[`${name}.scales`].data);
      const product = graph.op('MatMulIntegerToFloat', [
        states,
        graph.constant('int8', data, dims),
        step,
        scales,
        zero,
      ]);
      const scaled = graph.op('Mul', [product, peaks]);
      return bias ? graph.op('Add', [scaled, bias]) : scaled;
    });
  };
}

/** Runs a body once in float32, and gives the integer products with which to build it again. */
export async function quantize(
  build: (graph: Graph, depths: readonly Depth[], multiply: Multiply) => Body,
  depths: readonly Depth[],
  tokenizer: Tokenizer,
  runtime: Runtime,
): Promise<Multiply> {
  const graph = new Graph('fp32', true);
  const withAllTokens = depths.map((depth) => ({ ...depth, readsFirstTokens: false }));
  const body = build(graph, withAllTokens, calibrating());
  const texts = CALIBRATION_TEXTS.map((text) => tokenizer.encode(text, { prefixSpace: true }));
  const { feeds } = body.feed(
    texts,
    body.tips.map(() => texts),
  );
  return quantized(await withSession(graph, runtime, (session) => session.run<Float32Array | Int8Array>(feeds)));
}

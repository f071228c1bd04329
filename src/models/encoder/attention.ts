import type { Graph, Value } from '../onnx/graph.js';
import type { Layout } from './layout.js';

interface Heads {
  heads: number;
  /** Of one head. */
  size: number;
  sees?: 'text' | 'past';
}

/**
 * Scaled dot-product attention within each text, from `[rows, width, heads * size]` to the wanted states. It is usually
 * spelt out, because onnxruntime 1.30's MultiHeadAttention gives wrong results from 32 tokens on with some WebGPU devices
 * (lavapipe is one), and is no faster on the CPU.
 */
export function attend(
  graph: Graph,
  layout: Layout,
  queryKeyValue: readonly Value[],
  { heads, size, sees }: Heads,
): Value {
  if (graph.fusesAttention) {
    const inputs = [...queryKeyValue, '', '', layout.attentionBias(sees)];
    return layout.fromRows(graph.op('MultiHeadAttention', inputs, { num_heads: heads }));
  }
  const [query, key, value] = queryKeyValue.map((rows) => {
    const split = graph.op('Reshape', [rows, graph.integers([0, 0, heads, size])]);
    return graph.op('Transpose', [split], { perm: [0, 2, 1, 3] });
  });
  const scaled = graph.op('Mul', [query, graph.floats([size ** -0.5], [])]);
  const scores = graph.op('MatMul', [scaled, graph.op('Transpose', [key], { perm: [0, 1, 3, 2] })]);
  const shares = graph.op('Softmax', [graph.op('Add', [scores, layout.attentionBias(sees)])]);
  return layout.fromHeads(graph.op('MatMul', [shares, value]));
}

import type { Layout } from '../encoder/layout.js';
import type { Network } from '../encoder/network.js';
import type { Graph, Value } from '../onnx/graph.js';

/** The embeddings of the distances between tokens. */
export const DISTANCES = 'encoder.rel_embeddings.weight';

export interface Projections {
  /** `[rows, heads, width, head size]`, as are `key` and `value`. */
  query: Value;
  key: Value;
  value: Value;
  /** `[distances, size]`, of all `DISTANCES`, as is `distanceKey`. They are constants, worked out as the graph loads. */
  distanceQuery: Value;
  distanceKey: Value;
}

/** `[rows, width, size]` as `[rows, heads, width, head size]`. */
export function byHead(network: Network, rows: Value): Value {
  const { graph } = network;
  const split = graph.op('Reshape', [rows, graph.integers([0, 0, network.setting('num_attention_heads'), -1])]);
  return graph.op('Transpose', [split], { perm: [0, 2, 1, 3] });
}

/** The row of `DISTANCES` for each distance within a row of the batch, from the lowest to the highest. */
function distanceRows(network: Network, layout: Layout): Value {
  const middle = network.tensor(DISTANCES).shape[0] / 2;
  const buckets = network.setting('position_buckets', -1);
  const stated = network.setting('max_relative_positions', -1);
  const farthest = stated > 0 ? stated : network.setting('max_position_embeddings', 512);
  return layout.input('distances', 'int32', [null], ({ width }) => {
    const data = new Int32Array(2 * width - 1).map((_, place) =>
      clamp(middle + bucketOf(place + 1 - width, buckets, farthest), 0, 2 * middle - 1),
    );
    return { data, dims: [data.length] };
  });
}

/** From v2 on, short distances stand for themselves and long ones share buckets that widen logarithmically. */
function bucketOf(distance: number, buckets: number, farthest: number): number {
  const exact = Math.floor(buckets / 2);
  if (buckets <= 0 || Math.abs(distance) <= exact) return distance;
  const share = Math.log(Math.abs(distance) / exact) / Math.log((farthest - 1) / exact);
  return Math.sign(distance) * (Math.ceil(share * (exact - 1)) + exact);
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/**
 * Token i attends to token j by (q_i k_j + q_i K_d + k_j Q_d) / sqrt(3 head size), where d is i - j (He et al. 2021).
 * Gives the wanted states, before the output projection.
 */
export function disentangledAttention(network: Network, projections: Projections, layout: Layout): Value {
  const { graph } = network;
  const heads = network.setting('num_attention_heads');
  // Scaling the queries first keeps the products within the range of fp16.
  const scale = graph.floats([1 / Math.sqrt((3 * network.setting('hidden_size')) / heads)], []);
  const [query, distanceQuery] = [projections.query, projections.distanceQuery].map((states) =>
    graph.op('Mul', [states, scale]),
  );
  const byDistance = (states: Value, distances: Value, side: 'query' | 'key'): Value => {
    const inBatch = graph.op('Gather', [distances, distanceRows(network, layout)]);
    const split = graph.op('Reshape', [inBatch, graph.integers([0, heads, -1])]);
    const products = graph.op('MatMul', [states, graph.op('Transpose', [split], { perm: [1, 2, 0] })]);
    const flat = graph.op('Reshape', [products, graph.integers([0, 0, -1])]);
    return graph.op('Gather', [flat, pairPlaces(graph, layout, side)], { axis: 2 });
  };
  const scores = [
    graph.op('MatMul', [query, graph.op('Transpose', [projections.key], { perm: [0, 1, 3, 2] })]),
    byDistance(query, projections.distanceKey, 'query'),
    byDistance(projections.key, distanceQuery, 'key'),
    layout.attentionBias(),
  ].reduce((sum, term) => graph.op('Add', [sum, term]));
  return layout.fromHeads(graph.op('MatMul', [graph.op('Softmax', [scores], { axis: -1 }), projections.value]));
}

/** For each pair of places i and j in a row, where its term lies among one side's products with all the distances. */
function pairPlaces(graph: Graph, layout: Layout, side: 'query' | 'key'): Value {
  // The side's own place picks a stretch of 2 width - 1 products, and the term lies width - 1 + i - j into that.
  const term = (own: typeof side, dims: (number | null)[], offset: (place: number, width: number) => number): Value =>
    layout.input(`pairs.${side}.${own}`, 'int32', dims, ({ width }) => ({
      data: new Int32Array(width).map(
        (_, place) => (own === side ? place * (2 * width - 1) : 0) + offset(place, width),
      ),
      dims: dims.map((size) => size ?? width),
    }));
  return layout.once(`pairs.${side}`, () =>
    graph.op('Add', [term('query', [null, 1], (i, width) => width - 1 + i), term('key', [1, null], (j) => -j)]),
  );
}

import { Graph } from './onnx/graph.js';
import { withSession } from './onnx/session.js';
import type { Runtime } from './signal.js';

/** Vectors of one size, end to end. */
export interface Matrix {
  readonly data: Float32Array;
  readonly width: number;
}

/** The products that are held at once, which take 64 MB. */
const PRODUCTS_PER_BATCH = 2 ** 24;

/**
 * For each query, the places of the `count` keys that have the largest dot products with it, largest first. Of equal
 * ones the earlier comes first. The search is exact: a matrix product for each batch of queries, on the CPU.
 */
export async function nearest(queries: Matrix, keys: Matrix, count: number, runtime: Runtime): Promise<number[][]> {
  const { width } = keys;
  const [queryCount, keyCount] = [queries.data.length / width, keys.data.length / width];
  const kept = Math.min(count, keyCount);
  const graph = new Graph('fp32');
  const inputs = ['queries', 'keys'].map((name) => graph.input(name, 'float32', [null, width]));
  const products = graph.op('Gemm', inputs, { transB: 1 });
  const [, places] = graph.opWithOutputs(2, 'TopK', [products, graph.integers([kept])]);
  graph.output('places', graph.cast(places, 'float32'));

  const task = runtime.observer.start('Searching', queryCount, 'contexts');
  const batch = Math.ceil(PRODUCTS_PER_BATCH / keyCount);
  return withSession(graph, { ...runtime, device: 'cpu', precision: 'fp32' }, async (session) => {
    const found: number[][] = [];
    for (let start = 0; start < queryCount; start += batch) {
      const rows = Math.min(batch, queryCount - start);
      const result = await session.run({
        queries: { data: queries.data.slice(start * width, (start + rows) * width), dims: [rows, width] },
        keys: { data: keys.data, dims: [keyCount, width] },
      });
      for (let row = 0; row < rows; row++) found.push([...result.places.data.subarray(row * kept, (row + 1) * kept)]);
      task.advance(rows);
    }
    return found;
  });
}

// How fast onnxruntime multiplies matrices of roberta-base's shapes on this machine, and what BERTScore needs of that.
import { Graph } from '../../dist/models/onnx/graph.js';
import { openNative } from '../../dist/models/onnx/native.js';

const [SIZE, INNER, LAYERS] = [768, 3072, 10];

/** Billions of operations in the layers' products and in attention, for texts of these lengths and no padding. */
export function gigaflopsFor(lengths) {
  const perLayer = (length) => 2 * length * (4 * SIZE * SIZE + 2 * SIZE * INNER) + 4 * length * length * SIZE;
  return (LAYERS * lengths.reduce((sum, length) => sum + perLayer(length), 0)) / 1e9;
}

/** GFLOPS of nothing but products with constant weights: the best single run at any number of rows. */
export async function ceiling(threads) {
  const shapes = [
    [SIZE, SIZE],
    [SIZE, SIZE],
    [SIZE, SIZE],
    [SIZE, SIZE],
    [SIZE, INNER],
    [INNER, SIZE],
  ];
  const graph = new Graph('fp32');
  let product = graph.input('rows', 'float32', [null, SIZE]);
  for (const [from, to] of shapes) {
    const weights = new Float32Array(from * to).map(() => (Math.random() - 0.5) * Math.sqrt(12 / from));
    product = graph.op('MatMul', [product, graph.floats(weights, [from, to])]);
  }
  graph.output('product', product);
  const perRow = shapes.reduce((sum, [from, to]) => sum + 2 * from * to, 0);
  const session = await openNative(graph, 'cpu', threads);
  let best = 0;
  for (const rows of [192, 384, 768, 1536, 3072]) {
    const feeds = { rows: { data: new Float32Array(rows * SIZE).map(Math.random), dims: [rows, SIZE] } };
    for (let run = 0; run < 5; run++) {
      const start = performance.now();
      await session.run(feeds);
      best = Math.max(best, (rows * perRow) / (performance.now() - start) / 1e6);
    }
  }
  await session.close();
  return best;
}

// Stands in for onnxruntime's sessions, so that the host's share of a run can be measured without a GPU:
//   STAND_IN_LOG=FILE node --require bench/support/stand-in.cjs bin/dialeval.js score ... --device cuda
// Run it in the clone that is measured. It answers with made-up numbers of the right shape, and adds a line of JSON to the log for each session.
// With STAND_IN_DELAYS=LOAD,TOKEN it blocks its thread for LOAD seconds on a large model, and TOKEN seconds per token.
const { appendFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { Reader } = require('protobufjs/minimal');

const [loadSeconds, tokenSeconds] = (process.env.STAND_IN_DELAYS ?? '0,0').split(',').map(Number);
const block = (seconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000 * seconds);

/** The fields of a protobuf message by number, each a list of bytes or of whole numbers. */
function fieldsOf(bytes) {
  const [reader, fields] = [Reader.create(bytes), {}];
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    const value = { 0: () => reader.uint32(), 2: () => reader.bytes() }[tag & 7] ?? (() => reader.skipType(tag & 7));
    (fields[tag >>> 3] ??= []).push(value());
  }
  return fields;
}

function graphOf(model) {
  const graph = fieldsOf(fieldsOf(Buffer.from(model.buffer, model.byteOffset, model.length))[7][0]);
  const [nodes, constants, inputs, outputs] = [1, 5, 11, 12].map((field) => (graph[field] ?? []).map(fieldsOf));
  const producers = nodes.flatMap((node) =>
    node[2].map((name) => [String(name), { type: String(node[4]), inputs: node[1].map(String) }]),
  );
  return {
    producers: new Map(producers),
    dims: new Map(constants.map((tensor) => [String(tensor[8]), tensor[1]])),
    inputNames: inputs.map((input) => String(input[1])),
    outputNames: outputs.map((output) => String(output[1])),
  };
}

/** An output has a row for each index of the last Gather before it, and as many columns as its last weight has rows. */
function shapeOf(graph, output, feeds) {
  const matched = feeds[output.replace('.best.', '.')];
  if (matched) return matched.dims;
  const weightOf = (value) => graph.dims.get(value) ?? weightOf(graph.producers.get(value).inputs[0]);
  let rows, columns;
  for (let value = output; rows === undefined || columns === undefined;) {
    const { type, inputs } = graph.producers.get(value);
    if (type === 'Gather') rows ??= feeds[inputs[1]].dims[0];
    if (type === 'GatherElements') columns ??= 1;
    if (type === 'Gemm' || type === 'LayerNormalization') columns ??= weightOf(inputs[1])[0];
    value = inputs[type === 'MatMul' ? 1 : 0];
  }
  return [rows, columns];
}

const NOISE = Float32Array.from({ length: 2 ** 16 }, (_, place) => 0.5 + 0.4 * Math.sin(place));
const bytesOf = (tensors) => Object.values(tensors).reduce((sum, { data }) => sum + data.byteLength, 0);

createRequire(`${process.cwd()}/`)('onnxruntime-node').InferenceSession.create = async (model) => {
  const graph = graphOf(model);
  const log = { opened: process.uptime(), batches: 0, tokens: 0, sent: 0, returned: 0 };
  const isLarge = graph.producers.size > 100;
  if (isLarge) block(loadSeconds);
  return {
    inputNames: graph.inputNames,
    outputNames: graph.outputNames,
    async run(feeds) {
      const results = {};
      for (const name of graph.outputNames) {
        const dims = shapeOf(graph, name, feeds);
        const data = new Float32Array(dims[0] * dims[1]);
        for (let at = 0; at < data.length; at += NOISE.length) data.set(NOISE.subarray(0, data.length - at), at);
        results[name] = { data, dims };
      }
      const tokens = Object.entries(feeds).find(([name]) => name.endsWith('.ids'))[1].data.length;
      block(tokens * tokenSeconds);
      log.batches++;
      log.tokens += tokens;
      log.sent += bytesOf(feeds);
      log.returned += bytesOf(results);
      return results;
    },
    release: async () => isLarge && appendFileSync(process.env.STAND_IN_LOG, `${JSON.stringify(log)}\n`),
  };
};

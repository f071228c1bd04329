import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { resolveCheckpoint } from '../../src/models/checkpoint.js';
import { classifierHead, readoutSignal } from '../../src/models/encoder/readout.js';
import { similaritySignal } from '../../src/models/encoder/similarity.js';
import { readFloats } from '../../src/models/tensors.js';
import { compute, countingRuntime, largestGap } from '../bertscore/support.js';
import { fixture, scratch } from '../support/files.js';

const MODELS = [
  ...['bert', 'roberta', 'xlm-roberta', 'distilbert'].map((name) => `bertscore/${name}`),
  ...['bleurt', 'deberta', 'deberta-v3'].map((name) => `checkpoints/${name}`),
];
const PAIRS = [
  ['I lost my job today.', 'Oh no, I am so sorry.'],
  ['Well done!', 'That is wonderful news.'],
];

/** The numbers of each head: the checkpoint's classifier, mean pooling and token matching. */
async function headsOf(folder, settings = {}) {
  const runtime = countingRuntime(settings);
  const checkpoint = await resolveCheckpoint(folder, runtime);
  const reading = { checkpoint, prefixSpace: true, lowercase: false };
  const heads = await compute(
    runtime,
    [readoutSignal({ ...reading, signature: {}, head: classifierHead(checkpoint) }), PAIRS],
    [readoutSignal({ ...reading, signature: {}, head: (_, hidden, layout) => layout.meanOfTokens(hidden) }), PAIRS],
    [similaritySignal({ ...reading, layer: 2 }), PAIRS],
  );
  return heads.flat(2);
}

/** The upper bits of a float32, as a float of 16 bits. Those that are too small for a normal float16 become 0. */
const NARROW = {
  BF16: (bits) => bits >>> 16,
  F16(bits) {
    const exponent = ((bits >>> 23) & 255) - 112;
    return exponent <= 0 ? 0 : ((bits >>> 16) & 0x8000) | (exponent << 10) | ((bits >>> 13) & 1023);
  },
};

/** A copy of a checkpoint whose floats are stored as `dtype`, with the bytes that `encode` makes of their values. */
async function restored(source, dtype, encode) {
  const folder = scratch();
  cpSync(source, folder, { recursive: true, filter: (path) => !path.endsWith('.bin') });
  const [header, parts] = [{}, []];
  let end = 0;
  for (const [name, tensor] of await (await resolveCheckpoint(source, countingRuntime())).tensors()) {
    if (!tensor.dtype.includes('F')) continue;
    parts.push(Buffer.from(encode(readFloats(tensor)).buffer));
    header[name] = { dtype, shape: tensor.shape, data_offsets: [end, (end += parts.at(-1).length)] };
  }
  const json = JSON.stringify(header);
  const text = Buffer.from(json.padEnd(8 * Math.ceil(json.length / 8)));
  const size = Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer);
  writeFileSync(join(folder, 'model.safetensors'), Buffer.concat([size, text, ...parts]));
  return folder;
}

describe.each(MODELS)('every head of %s', (name) => {
  const expectNear = async (settings, share) => {
    const exact = await headsOf(fixture(name));
    const gap = largestGap(await headsOf(fixture(name), settings), exact);
    expect(gap).toBeGreaterThan(0);
    expect(gap).toBeLessThan(share * Math.max(...exact.map(Math.abs)));
  };

  test('is near fp32 in int8', () => expectNear({ precision: 'int8' }, 0.1));

  (process.env.VK_ICD_FILENAMES ? test : test.skip)('is near fp32 in fp16, on WebGPU', () =>
    expectNear({ precision: 'fp16', device: 'webgpu' }, 0.05),
  );

  test.each(['F16', 'BF16'])('gives from weights stored as %s what it gives from the same widened', async (dtype) => {
    const narrow = await restored(fixture(name), dtype, ({ buffer }) =>
      Uint16Array.from(new Uint32Array(buffer), NARROW[dtype]),
    );
    const wide = await restored(narrow, 'F32', (floats) => floats);
    for (const precision of ['fp32', 'int8'])
      expect(largestGap(await headsOf(narrow, { precision }), await headsOf(wide, { precision }))).toBeLessThan(1e-5);
  });
});

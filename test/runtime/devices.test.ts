import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, jest, test } from '@jest/globals';
import onnx from 'onnxruntime-node';
import { score } from '../../src/commands/score.js';
import { resolveCheckpoint } from '../../src/models/checkpoint.js';
import { classifierHead, readoutSignal } from '../../src/models/encoder/readout.js';
import { similaritySignal } from '../../src/models/encoder/similarity.js';
import { openHere } from '../../src/models/onnx/binding.js';
import { sessionThread } from '../../src/models/onnx/session-thread.js';
import { isWorthUsing } from '../../src/models/onnx/devices.js';
import { bertscore, compute, countingRuntime, EDGE_CASES, EXPECTED, largestGap, tiny } from '../bertscore/support.js';
import { dialeval, dialevalJson } from '../support/cli.js';
import { fixture, scratch, write } from '../support/files.js';

const ROWS = EDGE_CASES.slice(0, 3);
const PAIRS = ROWS.map(({ response, reference }) => [response, reference[0]]);
const HEAVY = /Gemm|MatMul|Softmax|Norm|Gelu|Reduce|Attention/;

afterEach(() => jest.restoreAllMocks());

/** Does some work with onnxruntime's profiler on, and tells which provider ran which operators. */
async function profiled(work) {
  const folder = scratch();
  const create = onnx.InferenceSession.create.bind(onnx.InferenceSession);
  let sessions = 0;
  jest.spyOn(sessionThread, 'open').mockImplementation(openHere);
  jest.spyOn(onnx.InferenceSession, 'create').mockImplementation(async (model, options) => {
    const session = await create(model, {
      ...options,
      enableProfiling: true,
      profileFilePrefix: join(folder, `${sessions++}`),
    });
    const release = session.release.bind(session);
    session.release = () => (session.endProfiling(), release());
    return session;
  });
  const result = await work();
  jest.restoreAllMocks();
  const events = readdirSync(folder).flatMap((file) => JSON.parse(readFileSync(join(folder, file), 'utf8')));
  const heavy = events.filter(({ cat, args }) => cat === 'Node' && HEAVY.test(args.op_name));
  return { result, heavy: [...new Set(heavy.map(({ args }) => `${args.op_name} on ${args.provider}`))] };
}

/** Runs work on both devices. */
async function expectSameOnWebGpu(work) {
  const { result, heavy } = await profiled(() => work('webgpu'));
  expect(largestGap(result, await work('cpu'))).toBeLessThan(1e-4);
  expect(heavy).toEqual(
    expect.arrayContaining(['Gemm', 'MatMul', 'Softmax'].map((type) => `${type} on WebGpuExecutionProvider`)),
  );
  expect(heavy.filter((entry) => !entry.endsWith('WebGpuExecutionProvider'))).toEqual([]);
}

/** Token matching, mean pooling above an adapter, and the classifier, as branches of one graph. */
const encoderIn = (folder) => async (device) => {
  const runtime = countingRuntime({ device });
  const reading = { checkpoint: await resolveCheckpoint(folder, runtime), prefixSpace: true, lowercase: false };
  const two = [...(await reading.checkpoint.tensors()).values()].find(({ shape }) => shape.join() === '2,16');
  const file = write('kept.bin', Buffer.from(Int32Array.from({ length: 16 }, (_, row) => 15 - row).buffer));
  const kept = { dtype: 'I32', shape: [16], file, offset: 0, length: 64 };
  const factors = { lora_A: two, lora_B: { ...two, shape: [16, 2] }, kept_outputs: kept };
  const tensors = new Map(
    Object.entries(factors).map(([name, tensor]) => [`encoder.layer.2.attention.self.value.${name}`, tensor]),
  );
  const adapter = () => ({ tensors, scale: 2, firstLayer: 2 });
  const results = await compute(
    runtime,
    [similaritySignal({ ...reading, layer: 2 }), [...PAIRS, ['so '.repeat(70), 'so sad']]],
    [
      readoutSignal({ ...reading, signature: {}, adapter, head: (_, hidden, layout) => layout.meanOfTokens(hidden) }),
      [['Well done!']],
    ],
    [readoutSignal({ ...reading, signature: {}, head: classifierHead(reading.checkpoint) }), PAIRS],
  );
  expect(runtime.deviceUsed).toBe(device);
  return results.flat();
};

(process.env.VK_ICD_FILENAMES ? describe : describe.skip)('WebGPU on the Vulkan device in VK_ICD_FILENAMES', () => {
  test.each(['bert', 'roberta', 'distilbert'])('%s', (family) => expectSameOnWebGpu(encoderIn(tiny(family))));

  test.each([
    ['bertscore', fixture('checkpoints', 'deberta')],
    ['bertscore', fixture('checkpoints', 'deberta-v3')],
    ['bleurt', fixture('checkpoints', 'bleurt')],
    ['fm', fixture('quality', 'gpt2')],
  ])('%s, case %#', (metric, folder) =>
    expectSameOnWebGpu(async (device) => {
      const rows = ROWS.map((row) => ({ ...row, context: 'I lost my job today.' }));
      const options = {
        metrics: metric,
        set: `${metric}.model=${folder}`,
        level: 'turn',
        device,
        threads: 1,
        noCache: true,
      };
      return Array.from((await score(rows, options)).rows, ({ scores }) => scores[metric]);
    }),
  );

  test('fp16 is near fp32', async () => {
    const { values } = await bertscore(ROWS, {}, { device: 'webgpu', precision: 'fp16' });
    expect(largestGap(values, EXPECTED.roberta.layer2.slice(0, 3))).toBeLessThan(5e-3);
    expect(largestGap(values, EXPECTED.roberta.layer2.slice(0, 3))).toBeGreaterThan(1e-6);
  });

  test('doctor checks it against the CPU, and auto passes it over', () => {
    const { devices, auto } = dialevalJson(['doctor']);
    const [cpu, , webgpu] = devices;
    expect(webgpu).toMatchObject({ device: 'webgpu', available: true, agrees: true });
    expect(isWorthUsing(webgpu, cpu.gflops)).toBe(false);
    expect(auto).toBe('cpu');
  });
});

describe("a GPU's thread, with the CPU in the GPU's place", () => {
  const open = sessionThread.open.bind(sessionThread);
  const onCpu = (spoil = (model) => model) =>
    jest
      .spyOn(sessionThread, 'open')
      .mockImplementation((model, options) => open(spoil(model), { ...options, executionProviders: ['cpu'] }));

  test('gives the scores of the CPU, also where texts that come again are encoded again', async () => {
    onCpu();
    const texts = Array.from({ length: 12 }, (_, count) => `${'so '.repeat(3 * count)}sad`);
    const inputs = texts.flatMap((response) => texts.map((reference) => [response, reference]));
    const checkpoint = await resolveCheckpoint(tiny('bert'), countingRuntime());
    const job = [similaritySignal({ checkpoint, prefixSpace: false, lowercase: false, layer: 2 }), inputs];
    const [gpu, cpu] = ['cuda', 'cpu'].map((device) => countingRuntime({ device, tuning: { tokensPerBatch: 100 } }));
    expect(largestGap((await compute(gpu, job))[0], (await compute(cpu, job))[0])).toBeLessThan(1e-6);
    expect(gpu.tokens).toBeGreaterThan(cpu.tokens);
  });

  test('says that a model does not load', async () => {
    onCpu((model) => (model.length > 1000 ? model.slice(0, 1000) : model));
    await expect(bertscore(ROWS, {}, { device: 'cuda' })).rejects.toThrow(/does not load on cuda in fp32/);
  });
});

describe('choosing a device', () => {
  test('auto takes no GPU that disagrees with the CPU', () => {
    expect(isWorthUsing({ difference: 1e-6, gflops: 9000 }, 100)).toBe(true);
    expect(isWorthUsing({ difference: 0.02, gflops: 9000 }, 100)).toBe(false);
    expect(isWorthUsing({ difference: NaN, gflops: 9000 }, 100)).toBe(false);
  });

  test('a device that runs out of memory gives the same scores from smaller batches', async () => {
    const create = onnx.InferenceSession.create.bind(onnx.InferenceSession);
    let refusals = 0;
    jest.spyOn(onnx.InferenceSession, 'create').mockImplementation(async (model, options) => {
      const session = await create(model, options);
      const run = session.run.bind(session);
      session.run = (feeds) => {
        if (feeds['trunk.ids'].size <= 100) return run(feeds);
        refusals++;
        return Promise.reject(
          new Error('Non-zero status code returned while running Gemm node: Failed to allocate memory'),
        );
      };
      return session;
    });
    const { values } = await bertscore(EDGE_CASES);
    expect(refusals).toBeGreaterThan(0);
    expect(largestGap(values, EXPECTED.roberta.layer2.slice(0, EDGE_CASES.length))).toBeLessThan(2e-6);
  });

  test('a missing device is exit 3 with the remedy, even when the cache has every value', () => {
    const args = [
      'score',
      write('a.jsonl', ROWS),
      '-m',
      'bertscore',
      '--set',
      `bertscore.model=${tiny('bert')}`,
      '--device',
      'cuda',
    ];
    expect(dialeval(args.with(-1, 'cpu')).status).toBe(0);
    const { status, stdout, stderr } = dialeval(args, { env: { CUDA_VISIBLE_DEVICES: '' } });
    expect({ status, stdout }).toEqual({ status: 3, stdout: '' });
    expect(stderr).toMatch(/--device cuda is not available.*ONNXRUNTIME_NODE_INSTALL/s);
  });

  test.each([
    ['cpu', 'fp16'],
    ['webgpu', 'int8'],
  ])('%s does not take %s', async (device, precision) => {
    await expect(bertscore(ROWS, {}, { device, precision })).rejects.toMatchObject({ exitCode: 2 });
  });
});

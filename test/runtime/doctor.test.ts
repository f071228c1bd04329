import { copyFileSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { afterEach, describe, expect, jest, test } from '@jest/globals';
import onnx from 'onnxruntime-node';
import { fullCheck, hasPassed } from '../../bench/gpu-kit/full-check.js';
import { openHere } from '../../src/models/onnx/binding.js';
import { cudaRemedy } from '../../src/models/onnx/cuda.js';
import { sessionThread } from '../../src/models/onnx/session-thread.js';
import { ROOT, scratch } from '../support/files.js';

afterEach(() => jest.restoreAllMocks());

describe("the GPU kit's check", () => {
  const CPU = { device: 'cpu', available: true, precisions: ['fp32', 'int8'], gflops: 1 };
  const GPU = { device: 'webgpu', available: true, precisions: ['fp32'], gflops: 0.5 };

  /** Checks a GPU that the CPU stands in for. `spoil` is given the values of each of that GPU's outputs. */
  async function trialsOf(spoil, options) {
    jest.spyOn(sessionThread, 'open').mockImplementation(openHere);
    const create = onnx.InferenceSession.create.bind(onnx.InferenceSession);
    jest.spyOn(onnx.InferenceSession, 'create').mockImplementation(async (model, settings) => {
      const session = await create(model, { ...settings, executionProviders: ['cpu'], intraOpNumThreads: 1 });
      const run = session.run.bind(session);
      if (settings.executionProviders[0] === 'cpu') return session;
      session.run = async (feeds) => {
        const outputs = await run(feeds);
        // The small trial by which a device is first accepted has no texts.
        if (Object.keys(feeds).some((name) => name.endsWith('.ids'))) Object.values(outputs).forEach(spoil);
        return outputs;
      };
      return session;
    });
    const trials = [];
    for await (const trial of fullCheck([CPU, GPU], { size: 'small', ...options })) trials.push(trial);
    return trials;
  }

  test('passes a sound device on every kind of graph, times each device, and saves its profile', async () => {
    const profileFolder = scratch();
    const trials = await trialsOf(() => undefined, { profileFolder });
    const onGpu = trials.filter(({ device }) => device === 'webgpu');
    expect(trials.filter(({ agrees }) => !agrees)).toEqual([]);
    expect([...new Set(onGpu.map(({ graph }) => graph))].sort()).toEqual(
      'bert bertscore bleurt deberta deberta-v2 distilbert gpt2 roberta'.split(' '),
    );
    expect(new Set(onGpu.map((trial) => trial.tokens_per_batch))).toEqual(new Set([2048, 4096, 8192, 16384, 32768]));
    expect(onGpu.filter((trial) => trial.fused_attention)).toHaveLength(1);
    expect(readdirSync(profileFolder).join()).toMatch(/profile-cpu.*profile-webgpu/);
  });

  test.each([
    ['is slightly off', ({ data }) => data.forEach((value, place) => (data[place] = value + 1e-3))],
    ['gives no numbers', ({ data }) => data.fill(NaN)],
  ])('fails every graph on a device that %s', async (_, spoil) => {
    const trials = await trialsOf(spoil);
    expect(trials.filter(({ device, agrees }) => agrees === (device === 'webgpu'))).toEqual([]);
    expect(hasPassed(trials)).toBe(false);
  });
});

(process.platform === 'linux' && process.arch === 'x64' ? describe : describe.skip)('the remedy for CUDA', () => {
  const installed = join(ROOT, 'node_modules/onnxruntime-node');
  const BINARIES = 'bin/napi-v6/linux/x64';
  const PROVIDER = 'libonnxruntime_providers_cuda.so';

  test("without the provider, is a command that onnxruntime's installer takes", () => {
    const folder = scratch();
    const [, wish, script] = /ONNXRUNTIME_NODE_INSTALL=(\w+) node "(.+)"$/.exec(cudaRemedy(folder));
    const { manifests } = createRequire(import.meta.url)(join(installed, 'script/install-metadata.js'));
    expect(existsSync(script.replace(folder, installed))).toBe(true);
    expect(Object.keys(manifests[`linux/x64:${wish}`])).toContain(`./${PROVIDER}`);
    expect(cudaRemedy(folder)).toMatch(/CUDA 13, cuDNN 9 .* 580/);
  });

  test('with the provider, names the library that it cannot find', () => {
    const folder = scratch();
    mkdirSync(join(folder, BINARIES), { recursive: true });
    // The binding stands in for the provider. Away from its folder, it lacks one of the libraries that it links to.
    copyFileSync(join(installed, BINARIES, 'onnxruntime_binding.node'), join(folder, BINARIES, PROVIDER));
    expect(cudaRemedy(folder)).toMatch(/^it cannot find libonnxruntime\.so\.1\. /);
  });
});

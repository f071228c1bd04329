import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { resolveCheckpoint } from '../../src/models/checkpoint.js';
import { pinOf } from '../../src/models/hub/pins.js';
import { readPytorch } from '../../src/models/pytorch.js';
import { readSafetensors } from '../../src/models/safetensors.js';
import { readFloats } from '../../src/models/tensors.js';
import { loadTokenizer } from '../../src/models/tokenizer.js';
import { dialeval, dialevalJson } from '../support/cli.js';
import { fixture, scratch, write } from '../support/files.js';
import { access, safetensors } from './mock-hub.js';

const stored = (name) => fixture('checkpoints/weights', name);
const open = (folder) => resolveCheckpoint(folder, access(true));
const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 498818054\n`;

/** A copy of a tiny BERT with some files replaced, or removed where they are `null`. */
function changed(files) {
  const folder = scratch();
  cpSync(fixture('bertscore/bert'), folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    if (content === null) rmSync(join(folder, name));
    else write(name, content, folder);
  }
  return folder;
}

describe.each([
  ['a.safetensors', readSafetensors],
  ['zip.bin', readPytorch],
  ['legacy.bin', readPytorch],
])('%s', (name, read) => {
  test('gives the values that were saved', async () => {
    const tensors = await read(stored(name));
    const valuesOf = (tensor) => [...readFloats(tensors.get(tensor))];
    expect(valuesOf('whole')).toEqual(Array.from({ length: 12 }, (_, index) => index - 5.5));
    expect(valuesOf('row')).toEqual([-1.5, -0.5, 0.5, 1.5]);
    expect(valuesOf('turned')).toEqual([0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11].map((index) => index - 5.5));
    expect(valuesOf('half')).toEqual([0, -1.5, 2 ** -20, 49152]);
    expect(valuesOf('brain')).toEqual([0, -1.5, 2 ** -20, 49152]);
    expect(valuesOf('parameter')).toEqual([7]);
    expect(tensors.get('turned').shape).toEqual([4, 3]);
    expect(() => valuesOf('ids')).toThrow('type I64');
  });

  test.each([0, 0.01, 0.5, 0.99])('cut to %d of its length gives the file and the remedy', async (share) => {
    const bytes = readFileSync(stored(name));
    const path = write(name, bytes.subarray(0, share * bytes.length));
    await expect(async () => read(path)).rejects.toMatchObject({
      exitCode: 3,
      message: expect.stringMatching(`${name} is incomplete or damaged .*download or copy it again`),
    });
  });

  test('as a Git LFS pointer says so', async () => {
    await expect(async () => read(write(name, POINTER))).rejects.toThrow(/Git LFS pointer.*git lfs pull/);
  });
});

test('a pickle that calls a function is refused', async () => {
  await expect(readPytorch(stored('code.bin'))).rejects.toThrow(/more than tensors \(.*print\)/);
});

describe('a folder', () => {
  test('has a digest of its config, tokenizer and weights, and of nothing else', async () => {
    const digestWith = async (files) => (await open(changed(files))).digest;
    const original = await digestWith({});
    expect(await digestWith({ 'README.md': 'Tiny.' })).toBe(original);
    const others = await Promise.all(
      ['config.json', 'vocab.txt', 'tokenizer_config.json', 'model.safetensors'].map((name) =>
        digestWith({ [name]: Buffer.concat([readFileSync(fixture('bertscore/bert', name)), Buffer.from(' ')]) }),
      ),
    );
    expect(new Set([original, ...others]).size).toBe(5);
  });

  test('may be sharded, and use the old names', async () => {
    const places = { 'bert.norm.gamma': 'one.safetensors', 'bert.norm.beta': 'two.safetensors' };
    const shards = {
      'model.safetensors': null,
      'model.safetensors.index.json': JSON.stringify({ weight_map: places }),
      'one.safetensors': safetensors({ 'bert.norm.gamma': [1, 2] }),
    };
    await expect(open(changed(shards))).rejects.toThrow(/has no two.safetensors/);
    const whole = await open(changed({ ...shards, 'two.safetensors': safetensors({ 'bert.norm.beta': [3] }) }));
    const values = [...(await whole.tensors())].map(([name, tensor]) => [name, ...readFloats(tensor)]);
    expect(values).toEqual([
      ['norm.weight', 1, 2],
      ['norm.bias', 3],
    ]);
  });

  test.each([
    [{ 'config.json': null }, /has no config.json/],
    [{ 'config.json': '{"model_type": "be' }, /config.json is incomplete or damaged/],
    [{ 'config.json': '{}' }, /has no "model_type"/],
    [{ 'vocab.txt': null }, /has no tokenizer/],
    [{ 'model.safetensors': null }, /has no weights/],
    [{ 'tokenizer.json': POINTER }, /tokenizer.json is a Git LFS pointer/],
    [{ 'tokenizer_config.json': '{"tokenizer_class": "BertweetTokenizer"}' }, /needs BertweetTokenizer/],
    [{ 'config.json': '{"model_type": "bert", "vocab_size": 3}' }, /does not fit its weights/],
  ])('with %j is refused', async (files, message) => {
    const encode = async () => (await loadTokenizer(await open(changed(files)))).encode('so sad');
    await expect(encode()).rejects.toThrow(message);
  });

  test('that is not there, or is a file, is bad usage', async () => {
    await expect(open('./no/such/folder')).rejects.toMatchObject({ exitCode: 2 });
    await expect(open(stored('a.safetensors'))).rejects.toThrow(/name the checkpoint's folder/);
  });
});

describe('dialeval models', () => {
  const env = { HF_HUB_CACHE: scratch(), HF_HUB_OFFLINE: '1' };

  test('lists what is downloaded and the terms', () => {
    const { rows } = dialevalJson(['models'], { env });
    expect(rows).toContainEqual(
      expect.objectContaining({ model: 'roberta-base', status: 'not downloaded', terms: 'mit' }),
    );
    expect(rows).toContainEqual(expect.objectContaining({ model: 'predictors', terms: 'non-commercial' }));
  });

  test('a pinned model is whole with the files that a run downloads', async () => {
    const [model, cache] = ['all-MiniLM-L6-v2', scratch()];
    const { files } = await resolveCheckpoint(model, access(false));
    const snapshot = join(cache, `models--sentence-transformers--${model}`, 'snapshots', pinOf(model).commit);
    mkdirSync(snapshot, { recursive: true });
    for (const [name, file] of files) if (name !== 'config.json') symlinkSync(await file.path(), join(snapshot, name));
    const { rows } = dialevalJson(['models', 'verify'], { env: { ...env, HF_HUB_CACHE: cache } });
    expect(rows).toMatchObject([{ model, status: 'verified' }]);
  });

  test('verify exits 3 when a model of the preset is missing', () => {
    const { status, stderr } = dialeval(['models', 'verify', '--preset', 'permissive'], { env });
    expect(stderr).toContain('dialeval models fetch roberta-base');
    expect(status).toBe(3);
  });
});

test("an ONNX export's digest covers the files that hold its weights", async () => {
  const exported = (weights) =>
    open(
      changed({ 'model.safetensors': null, 'model.onnx': '\n\x08location\x12\x0bweights.bin', 'weights.bin': weights }),
    );
  const [first, second] = [await exported('one'), await exported('two')];
  expect(first.format).toBe('onnx');
  expect(first.digest).not.toBe(second.digest);
});

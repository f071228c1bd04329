import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Graph } from '../../src/models/onnx/graph.js';
import { openNative } from '../../src/models/onnx/native.js';
import { trialGraph } from '../../src/models/onnx/trial.js';
import { ROOT, scratch, write } from '../support/files.js';

const VALUES = Float32Array.from({ length: 100 }, (_, place) => place);

/** Doubles `VALUES`, by adding a copy inside the graph to one in a file. */
function doubling() {
  const file = write('model.onnx_data', Buffer.from(VALUES.buffer));
  const graph = new Graph('fp32');
  const stored = graph.weight({ dtype: 'F32', shape: [100], file, offset: 0, length: 400 });
  graph.output(
    'sum',
    graph.op('Add', [graph.op('Add', [stored, graph.floats(VALUES)]), graph.input('more', 'float32', [1])]),
  );
  return { graph, file };
}

async function sumOf(model) {
  const session = await openNative(model, 'cpu', 1);
  const { sum } = await session.run({ more: { data: new Float32Array(1), dims: [1] } }).finally(session.close);
  return sum.data;
}

test('the trial of a device has every operator that graphs for a GPU use', async () => {
  const folder = join(ROOT, 'src/models');
  const files = readdirSync(folder, { recursive: true }).filter((name) => /(?<!int8|trial)\.ts$/.test(name));
  const source = files.map((name) => readFileSync(join(folder, name), 'utf8')).join('');
  const used = new Set(
    Array.from(source.matchAll(/(?:\.op\(\s*|opWithOutputs\(\d, |\['(?:gelu\w*|relu)', )'(\w+)'/g), ([, name]) => name),
  );
  const trial = Buffer.from(await trialGraph('fp16').graph.encode());
  // Only the GPU kit tries fused attention.
  used.delete('MultiHeadAttention');
  expect(used.size).toBeGreaterThan(20);
  expect([...used].filter((name) => !trial.includes(`${name}_`))).toEqual([]);
});

test('weights that overfill a graph go through a file, which is removed afterwards', async () => {
  const graph = Object.assign(doubling().graph, { roomForWeights: 100 });
  expect(await sumOf(graph)).toEqual(VALUES.map((value) => 2 * value));
  expect([(await graph.encode()).length < 800, existsSync(graph.weightsFolder)]).toEqual([true, false]);
});

test('an export loads where its files are links into different folders of a store', async () => {
  const { graph, file } = doubling();
  const snapshot = scratch();
  const stored = { 'model.onnx': write('blob', await graph.encode()), 'model.onnx_data': file };
  for (const [name, path] of Object.entries(stored)) symlinkSync(path, join(snapshot, name));
  const files = new Map(Object.keys(stored).map((name) => [name, join(snapshot, name)]));
  expect(await sumOf(files)).toEqual(VALUES.map((value) => 2 * value));
});

test('on Windows, a rename that is blocked for a moment is tried again', () => {
  const script = `
    import fs from 'node:fs';
    import { syncBuiltinESMExports } from 'node:module';
    const { rename } = await import(${JSON.stringify(join(ROOT, 'dist/rename.js'))});
    let tries = 0;
    fs.renameSync = () => { if (++tries < 3) throw Object.assign(new Error(), { code: 'EPERM' }); };
    syncBuiltinESMExports();
    Object.defineProperty(process, 'platform', { value: 'win32' });
    rename('a', 'b');
    console.log(tries);`;
  expect(spawnSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' }).stdout).toBe('3\n');
});

test('the Slurm example keeps its shards outside a folder whose name ends in a slash', () => {
  const folder = scratch();
  chmodSync(write('sbatch', '#!/bin/sh\necho 1\n', folder), 0o755);
  const env = { PATH: `${folder}:${process.env.PATH}` };
  spawnSync(join(ROOT, 'examples/slurm/submit.sh'), ['2', 'run/', 'logs.jsonl'], { cwd: folder, env });
  expect(readdirSync(folder)).toEqual(['run.shards', 'sbatch']);
});

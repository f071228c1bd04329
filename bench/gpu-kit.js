// Packs the checks in gpu-kit/ for a Linux x64 machine that has a GPU, but perhaps no Node and no network.
//
//   node bench/gpu-kit.js gpu-kit.tar.xz          here; needs strip, xz, and Debian's libvulkan1 and libegl1
//   tar -xf gpu-kit.tar.xz && gpu-kit/run OUT     there; writes OUT/result.json and onnxruntime's profiles
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { ROOT, SCRATCH } from './support/measure.js';

const WORKER = 'dist/models/onnx/session-worker.js';
const MOST_BYTES = 38e6;
const NATIVE = 'node_modules/onnxruntime-node/bin/napi-v6/linux/x64';
/** The Vulkan loader, and the EGL loader that NVIDIA's Vulkan driver needs where there is no display. */
const LOADERS = ['libvulkan.so.1', 'libEGL.so.1', 'libGLdispatch.so.0'];

const archive = resolve(process.argv[2] ?? 'gpu-kit.tar.xz');
const kit = join(SCRATCH, 'gpu-kit');
const copy = (from, to = from) => cpSync(resolve(ROOT, from), join(kit, to), { recursive: true, dereference: true });

mkdirSync(kit);
copy('package.json');
copy('bench/gpu-kit/run', 'run');
copy('bench/peers/bertscore_gpu.py', 'bertscore_gpu.py');
for (const name of ['node', 'common']) {
  for (const part of ['package.json', 'dist']) copy(`node_modules/onnxruntime-${name}/${part}`);
}
for (const [from, to] of [
  [process.execPath, 'node'],
  ...['libonnxruntime.so.1', 'onnxruntime_binding.node'].map((name) => [join(NATIVE, name), join(NATIVE, name)]),
]) {
  copy(from, to);
  execFileSync('strip', [join(kit, to)]);
}
for (const name of LOADERS) copy(`/usr/lib/x86_64-linux-gnu/${name}`, `loaders/${name}`);

/** Bundles a file or a package with all that it imports. */
const bundle = (entry, outfile, format = 'esm') =>
  build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    outfile: join(kit, outfile),
    bundle: true,
    format,
    platform: 'node',
    external: ['onnxruntime-node'],
    banner: {
      js: format === 'esm' ? "const require = (await import('node:module')).createRequire(import.meta.url);" : '',
    },
    // Transformers.js imports this image library, which its tokenizers never call.
    alias: { sharp: 'node:os' },
  });
await bundle('bench/gpu-kit/check.js', 'dist/check.js');

// The command is the one that users run, with the packages that it loads for BERTScore.
for (const path of ['bin', 'dist/command.cjs', 'dist/command.cjs.cache', 'rubrics', 'weights/pinned-checkpoints.json'])
  copy(path);
await bundle(WORKER, WORKER);
await bundle('jschardet', 'node_modules/jschardet/index.js', 'cjs');
await bundle('protobufjs/minimal.js', 'node_modules/protobufjs/minimal.js', 'cjs');
await bundle('@huggingface/transformers', 'node_modules/@huggingface/transformers/index.js');
writeFileSync(
  join(kit, 'node_modules/@huggingface/transformers/package.json'),
  '{"type": "module", "main": "index.js"}',
);

execFileSync('tar', ['-C', SCRATCH, '-I', 'xz --x86 --lzma2=preset=9', '-cf', archive, 'gpu-kit']);
const { size } = statSync(archive);
console.log(`${archive} has ${(size / 1e6).toFixed(1)} MB.`);
if (size > MOST_BYTES) throw new Error(`the kit may have at most ${MOST_BYTES / 1e6} MB`);

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const PROVIDER = 'bin/napi-v6/linux/x64/libonnxruntime_providers_cuda.so';
const NEEDS = 'CUDA 13, cuDNN 9 and an NVIDIA driver of version 580 or later';

/**
 * Says what stands between this installation and CUDA, and how to get it. onnxruntime's own error says only that some
 * library did not load. `folder` is that of the package onnxruntime-node.
 */
export function cudaRemedy(
  folder = dirname(createRequire(import.meta.url).resolve('onnxruntime-node/package.json')),
): string {
  if (process.platform !== 'linux' || process.arch !== 'x64') return 'it needs Linux on x64, so use --device webgpu';
  const provider = join(folder, PROVIDER);
  if (!existsSync(provider)) {
    // npm's settings can keep this script from running at installation, so the user runs it directly.
    const install = `ONNXRUNTIME_NODE_INSTALL=cuda12 node "${join(folder, 'script/install.js')}"`;
    return `onnxruntime's CUDA provider is not installed. It needs ${NEEDS}, and this command downloads it ("cuda12" is only onnxruntime's name for that download): ${install}`;
  }
  const links = spawnSync('ldd', [provider], { encoding: 'utf8' }).stdout ?? '';
  const missing = Array.from(links.matchAll(/(\S+) => not found/g), ([, library]) => library);
  // cuDNN is not among the links, since the provider opens it only when an operator needs it.
  return missing.length
    ? `it cannot find ${missing.join(', ')}. Install ${NEEDS}, or add their folders to LD_LIBRARY_PATH`
    : `it needs a GPU, ${NEEDS}. Check that nvidia-smi works, and that the folder of libcudnn.so.9 is in LD_LIBRARY_PATH`;
}

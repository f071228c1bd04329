// Bundles the command, since loading its two hundred modules one by one takes longer than scoring a small file.
import { build } from 'esbuild';

await build({
  entryPoints: [{ in: 'dist/cli/main.js', out: 'command' }],
  // The chunks lie beside package.js, which finds the shipped files from its own place.
  outdir: 'dist',
  chunkNames: 'command-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
  // Names are kept, so that a stack trace can still be read.
  minifyWhitespace: true,
  minifySyntax: true,
});

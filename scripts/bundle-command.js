// Bundles the command into one CommonJS file, since loading its modules one by one takes longer than scoring a small
// file. A module that the source loads with `import()` still runs, and loads its packages, only when it is asked for.
import { build } from 'esbuild';

await build({
  entryPoints: ['dist/cli/main.js'],
  // It lies beside package.js, which finds the shipped files from its own place.
  outfile: 'dist/command.cjs',
  bundle: true,
  format: 'cjs',
  platform: 'node',
  packages: 'external',
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: "'use strict'; const bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
  // Names are kept, so that a stack trace can still be read.
  minifyWhitespace: true,
  minifySyntax: true,
});

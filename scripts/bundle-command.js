// Bundles the command into one CommonJS file, since loading its modules one by one takes longer than scoring a small
// file. A module that the source loads with `import()` still runs, and loads its packages, only when it is asked for.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { appendLicences } from './licences.js';

// It lies beside package.js, which finds the shipped files from its own place.
const SCRIPT = 'dist/command.cjs';
// Nearly every command needs all but the last, and Node 20.18 cannot `require` p-retry.
const BUNDLED = ['commander', 'fastest-levenshtein', 'simple-statistics', 'cli-table3', 'string-width', 'p-retry'];
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

const { metafile } = await build({
  entryPoints: ['dist/cli/main.js'],
  outfile: SCRIPT,
  bundle: true,
  format: 'cjs',
  platform: 'node',
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: "'use strict'; const bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
  // Names are kept, so that a stack trace can still be read.
  minifyWhitespace: true,
  minifySyntax: true,
  metafile: true,
});

// A script that bin/bundle.js compiles cannot import by itself.
writeFileSync(SCRIPT, readFileSync(SCRIPT, 'utf8').replace(/(?<![\w.$])import\(/g, 'importModule('));
appendLicences(SCRIPT, metafile);
execFileSync(process.execPath, ['scripts/compile-command.js'], { stdio: 'pipe' });

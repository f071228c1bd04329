// Bundles the report's browser code, with the parts of the libraries that it uses and their licences.
import { readdirSync, readFileSync, appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const SCRIPT = 'dist/page/main.js';

const { metafile } = await build({
  entryPoints: [
    { in: 'src/reports/page/main.tsx', out: 'main' },
    { in: 'src/reports/page/style.css', out: 'main' },
  ],
  outdir: 'dist/page',
  bundle: true,
  minify: true,
  target: 'es2022',
  metafile: true,
});

const bundled = Object.entries(metafile.outputs[SCRIPT].inputs).filter(([, { bytesInOutput }]) => bytesInOutput > 0);
const folders = new Set(bundled.flatMap(([path]) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
const licences = [...folders].sort().map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.split('node_modules/').at(-1)}\n${readFileSync(join(folder, file), 'utf8')}`;
});
// Browsers read CRLF as LF, after which the script would no longer match its digest.
appendFileSync(SCRIPT, `/*\n${licences.join('\n').replaceAll('\r', '')}*/\n`);

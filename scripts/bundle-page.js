// Bundles the browser code of the report and the rating page, with the parts of the libraries that it uses and their licences.
import { build } from 'esbuild';
import { appendLicences } from './licences.js';

for (const page of ['page', 'rating-page']) {
  const { metafile } = await build({
    entryPoints: [
      { in: `src/reports/${page}/main.tsx`, out: 'main' },
      { in: `src/reports/${page}/style.css`, out: 'main' },
    ],
    outdir: `dist/${page}`,
    bundle: true,
    minify: true,
    target: 'es2022',
    metafile: true,
  });
  appendLicences(`dist/${page}/main.js`, metafile);
}

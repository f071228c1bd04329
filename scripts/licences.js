import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Ends a bundle with the licences of the packages that esbuild put into it. */
export function appendLicences(bundle, metafile) {
  const bundled = Object.entries(metafile.outputs[bundle].inputs).filter(([, { bytesInOutput }]) => bytesInOutput > 0);
  const folders = new Set(bundled.flatMap(([path]) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const licences = [...folders].sort().map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.split('node_modules/').at(-1)}\n${readFileSync(join(folder, file), 'utf8')}`;
  });
  // Browsers read CRLF as LF, after which the report's script would no longer match its digest.
  appendFileSync(bundle, `/*\n${licences.join('\n').replaceAll('\r', '')}*/\n`);
}

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Report } from '../../analysis/report/report.js';
import { packagePath } from '../../package.js';
import { escapeXml } from './escape.js';
import { footerOf } from './left-out.js';

/** One page that holds its data, code and style, and whose policy lets it load nothing else. */
export function html({ data, provenance }: Report): string {
  const [script, style] = ['js', 'css'].map((type) => readFileSync(packagePath(`dist/page/main.${type}`), 'utf8'));
  const digest = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; script-src 'sha256-${digest}'; style-src 'unsafe-inline'; img-src data:`;
  const notes = [...footerOf({ json: provenance, tables: [] }), ...data.notes];
  // With no "<" in the data, no text can end its element.
  const json = JSON.stringify({ ...data, notes }).replace(
    /[<\x7f-\x9f]/g,
    (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`,
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${escapeXml(data.title)}</title>
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript, but no network.</noscript>
<script id="data" type="application/json">${json}</script>
<script>${script}</script>
</body>
</html>
`;
}

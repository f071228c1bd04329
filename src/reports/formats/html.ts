import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { Report } from '../../analysis/report/report.js';
import { packagePath } from '../../package.js';
import { escapeXml } from './escape.js';
import { footerOf } from './left-out.js';

/** One page that holds its data, code and style, and whose policy lets it load nothing else. */
export function html({ summary, detail, provenance }: Report): string {
  const [script, style] = ['js', 'css'].map((type) => readFileSync(packagePath(`dist/page/main.${type}`), 'utf8'));
  const digest = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; script-src 'sha256-${digest}'; style-src 'unsafe-inline'; img-src data:`;
  const notes = [...footerOf({ json: provenance, tables: [] }), ...summary.notes];
  // With no "<" in the data, no text can end its element, and with no "#" none is a command to a CI runner.
  const json = JSON.stringify({ ...summary, notes }).replace(
    /[<#\x7f-\x9f]/g,
    (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`,
  );
  const packed = detail && gzipSync(JSON.stringify(detail)).toString('base64');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${escapeXml(summary.title)}</title>
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript, but no network.</noscript>
<script id="summary" type="application/json">${json}</script>
${packed ? `<script id="detail" type="application/gzip">${packed}</script>` : ''}
<script>${script}</script>
</body>
</html>
`;
}

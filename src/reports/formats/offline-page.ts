import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { packagePath } from '../../package.js';
import { escapeXml } from './escape.js';

/** One page that holds its data, code and style, and whose policy lets it load nothing else. `bundle` is a folder of `dist`. */
export function offlinePage(bundle: string, title: string, data: string): string {
  const [script, style] = ['js', 'css'].map((type) => readFileSync(packagePath(`dist/${bundle}/main.${type}`), 'utf8'));
  const digest = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; script-src 'sha256-${digest}'; style-src 'unsafe-inline'; img-src data:`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${escapeXml(title)}</title>
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript, but no network.</noscript>
${data}
<script>${script}</script>
</body>
</html>
`;
}

/** With no "<" in the data, no text can end its element, and with no "#" none is a command to a CI runner. */
export function jsonElement(id: string, value: object): string {
  const json = JSON.stringify(value).replace(/[<#\x7f-\x9f]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
  return `<script id="${id}" type="application/json">${json}</script>`;
}

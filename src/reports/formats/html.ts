import { gzipSync } from 'node:zlib';
import type { Report } from '../../analysis/report/report.js';
import { footerOf } from './left-out.js';
import { jsonElement, offlinePage } from './offline-page.js';

export function html({ summary, detail, provenance }: Report): string {
  const notes = [...footerOf({ json: provenance, tables: [] }), ...summary.notes];
  const packed = detail && gzipSync(JSON.stringify(detail)).toString('base64');
  const data = `${jsonElement('summary', { ...summary, notes })}
${packed ? `<script id="detail" type="application/gzip">${packed}</script>` : ''}`;
  return offlinePage('page', summary.title, data);
}

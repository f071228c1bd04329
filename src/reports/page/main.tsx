import { render } from 'preact';
import type { ReportSummary } from '../../analysis/report/data.js';
import { unpack } from './detail.js';
import { Layout } from './layout.js';

async function start(): Promise<void> {
  const summary = JSON.parse(document.getElementById('summary')!.textContent) as ReportSummary;
  const packed = document.getElementById('detail')?.textContent;
  const detail = packed ? await unpack(packed) : undefined;
  render(<Layout summary={summary} detail={detail} />, document.body.appendChild(document.createElement('div')));
}

void start();

import { reportOn } from '../analysis/report/report.js';
import { stopIfAborted } from '../observer.js';
import type { Input } from '../readers/read.js';
import { html } from '../reports/formats/html.js';
import { loadRun } from '../scoring/load.js';
import { planOf, seedOf } from './options/plan.js';
import { OPTION_TABLES } from './options/tables.js';
import type { RunOptions } from './options/types.js';
import { checkOutputs } from './outputs.js';
import { startCommand } from './start.js';
import { writeOutput } from './write.js';

export interface ReportOptions extends RunOptions {
  /** A file to write the page to. */
  out?: string;
  /** The page's heading. */
  title?: string;
  /** The metric that orders the systems; by default the first that has a direction. */
  primary?: string;
  /** `order` pairs turns by row number where ids and texts cannot. */
  pairBy?: 'auto' | 'order';
  /** Joins the files' ratings into one data set. */
  pool?: boolean;
}

/** One HTML page about a saved run, or about input that is scored first. The page works offline. */
export async function report(input: Input, options: ReportOptions = {}): Promise<string> {
  const { settings, observer } = await startCommand(OPTION_TABLES.report, options);
  const { out, title, primary, pool, pairBy = 'auto' } = settings;
  checkOutputs(input, settings, { files: { '--out': out } });
  const run = await loadRun(input, await planOf(settings), observer);
  const page = html(await reportOn(run, { title, primary, pool, pairBy, seed: seedOf(settings) }, observer));
  await stopIfAborted(observer);
  if (out !== undefined) writeOutput('--out', out, page);
  return page;
}

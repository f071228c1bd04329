import { Command } from 'commander';
import { report, type ReportOptions } from '../analysis/report/report.js';
import { html } from '../reports/formats/html.js';
import { pairByOption } from './gate-options.js';
import { addRunOptions } from './options.js';
import { print } from './present.js';
import { terminal } from './terminal.js';
import { writeOutput } from '../commands/write.js';

export function command(): Command {
  const reportCommand = new Command('report')
    .description('write one HTML page about a run, which works offline')
    .argument('<run...>', 'a saved run, or input to score')
    .option('-o, --out <file>', 'where to write the page (default: stdout)')
    .option('--title <text>', "the page's heading")
    .option('--primary <metric>', 'the metric that orders the systems (default: the first with a direction)')
    .addOption(pairByOption())
    .option('--pool', "join the files' ratings into one data set");
  return addRunOptions(reportCommand).action(async (input: string[], options: ReportOptions & { out?: string }) => {
    const page = html(await report(input, options, terminal));
    await (options.out === undefined ? print([page]) : writeOutput('--out', options.out, page));
  });
}

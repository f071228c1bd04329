import { Command } from 'commander';
import { compare, type CompareOptions } from '../analysis/compare.js';
import { InputError } from '../errors.js';
import type { Format } from '../reports/formats.js';
import { compareOutput, compareTables } from '../reports/leaderboard.js';
import { checkOutFolder } from '../scoring/saved/folder.js';
import { pairByOption } from './gate-options.js';
import { addFormatOption, addOutOptions, addRunOptions } from './options.js';
import { present } from './present.js';
import { terminal } from './terminal.js';

interface Flags extends CompareOptions {
  format: Format;
  out?: string;
  parquet?: boolean;
}

export function command(): Command {
  const compareCommand = new Command('compare')
    .description('rank systems or submissions, with intervals and paired tests')
    .argument('<input...>', 'files, folders, saved runs, or - for stdin; with --references, a file is a submission')
    .option('--primary <metric>', 'the metric that orders the systems (default: the first with a direction)')
    .option('--by <meta.field>', 'a leaderboard for each value of a field')
    .addOption(pairByOption());
  return addRunOptions(addOutOptions(addFormatOption(compareCommand))).action(async (input: string[], flags: Flags) => {
    if (flags.parquet && flags.out === undefined) throw new InputError('--parquet needs --out DIR');
    if (flags.out !== undefined) checkOutFolder(flags.out);
    const result = await compare(input, flags, terminal);
    if (flags.out !== undefined) {
      const { saveTables } = await import('../reports/arrow.js');
      await saveTables(flags.out, compareTables(result), result, flags);
    }
    await present(compareOutput(result), flags.format);
  });
}

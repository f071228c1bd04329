import { Command } from 'commander';
import { compare, type CompareOptions, type CompareResult } from '../analysis/compare.js';
import { InputError } from '../errors.js';
import { type Observer, UNOBSERVED } from '../observer.js';
import type { Input } from '../readers/read.js';
import { saveTables } from '../reports/formats/arrow.js';
import type { Format } from '../reports/formats/index.js';
import { compareOutput, compareTables } from '../reports/views/leaderboard.js';
import { checkOutFolder } from '../scoring/saved/folder.js';
import { pairByOption } from './gate-options.js';
import { addFormatOption, addOutOptions, addRunOptions } from './options.js';
import { present } from './present.js';
import { terminal } from './terminal.js';

export interface CompareFileOptions extends CompareOptions {
  /** A folder to save the tables in. */
  out?: string;
  /** Saves them as Parquet too. */
  parquet?: boolean;
}

/** Compares, and writes the files that the options ask for. */
export async function compareToFiles(
  input: Input,
  options: CompareFileOptions,
  observer: Observer = UNOBSERVED,
): Promise<CompareResult> {
  const { out } = options;
  if (options.parquet && out === undefined) throw new InputError('--parquet needs --out DIR');
  if (out !== undefined) checkOutFolder(out);
  const result = await compare(input, options, observer);
  if (out !== undefined) await saveTables(out, compareTables(result), result, options);
  return result;
}

export function command(): Command {
  const compareCommand = new Command('compare')
    .description('rank systems or submissions, with intervals and paired tests')
    .argument('<input...>', 'files, folders, saved runs, or - for stdin; with --references, a file is a submission')
    .option('--primary <metric>', 'the metric that orders the systems (default: the first with a direction)')
    .option('--by <meta.field>', 'a leaderboard for each value of a field')
    .addOption(pairByOption());
  return addRunOptions(addOutOptions(addFormatOption(compareCommand))).action(
    async (input: string[], flags: CompareFileOptions & { format: Format }) => {
      await present(compareOutput(await compareToFiles(input, flags, terminal)), flags.format);
    },
  );
}

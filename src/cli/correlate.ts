import { Command, Option } from 'commander';
import { LEVELS } from '../hierarchy/levels.js';
import { correlationOutput } from '../reports/views/correlations.js';
import type { Format } from '../reports/formats/index.js';
import { correlateToFiles, type CorrelateFileOptions } from './correlate-files.js';
import { addFormatOption, addOutOptions, addRunOptions, repeated } from './options.js';
import { present } from './present.js';
import { terminal } from './terminal.js';

export function command(): Command {
  const correlateCommand = new Command('correlate')
    .description('measure how well metrics agree with human ratings')
    .argument('<input...>', 'rated files, folders, saved runs, or - for stdin')
    .addOption(new Option('--level <level>', 'the units to correlate (default: those that were rated)').choices(LEVELS))
    .option('--pool', 'join the files into one data set')
    .option('--by <meta.field>', 'give the results for each value of a field')
    .option('--partial <metric>', 'also correlate with this metric held constant, such as length')
    .option('--pairs', 'test every pair of metrics (default: each against length)')
    .option('--scores <file...>', 'outside scores, such as DSTC10 submissions, as external.NAME');
  return addOutOptions(addFormatOption(addRunOptions(correlateCommand)))
    .optionsGroup('Output:')
    .option('--submission <file>', 'write a DSTC10 submission; the input needs no ratings')
    .option('--submit <[dimension=]metric>', "the submission's metric, or one dimension's; repeatable", repeated)
    .action(async (input: string[], options: CorrelateFileOptions & { format: Format }) => {
      await present(correlationOutput(await correlateToFiles(input, options, terminal), options.pairs), options.format);
    });
}

import { Command, Option } from 'commander';
import { explain, type ExplainOptions } from '../analysis/explain.js';
import { LEVELS } from '../hierarchy/levels.js';
import { explanationOutput } from '../reports/views/explanations.js';
import type { Format } from '../reports/formats/index.js';
import { addFormatOption, addRunOptions, repeated, wholeNumber } from './options.js';
import { present } from './present.js';
import { terminal } from './terminal.js';

export function command(): Command {
  const explainCommand = new Command('explain')
    .description('show the words and classes behind the human-centered metrics')
    .argument('<input...>', 'files, folders, saved runs, or - for stdin')
    .option('--where <level=name>', 'only this system, agent, dialog or turn, as in dialog=d7; repeatable', repeated)
    .addOption(
      new Option('-l, --level <level>', 'what to explain (default: the lowest level in --where)').choices(LEVELS),
    )
    .option('--top <n>', 'terms to list for each category and direction (default: 5)', wholeNumber(1));
  return addFormatOption(addRunOptions(explainCommand)).action(
    async (input: string[], options: ExplainOptions & { format: Format }) => {
      await present(explanationOutput(await explain(input, options, terminal)), options.format);
    },
  );
}

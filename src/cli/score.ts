import { Command, Option } from 'commander';
import { score, type ScoreOptions, type Scoring } from '../analysis/score.js';
import { LEVELS } from '../hierarchy/levels.js';
import type { Observer } from '../observer.js';
import type { Input } from '../readers/read.js';
import type { Format } from '../reports/formats/index.js';
import { scoreOutput } from '../reports/views/score.js';
import { addGateOptions, writeVerdictFiles } from './gate-options.js';
import { addFormatOption, addOutOptions, addRunOptions } from './options.js';
import { present } from './present.js';
import { terminal } from './terminal.js';

export function command(): Command {
  const scoring = new Command('score')
    .description('score dialogue results')
    .argument('<input...>', 'files, folders, saved runs, or - for standard input')
    .optionsGroup('Output:')
    .addOption(new Option('-l, --level <level>', 'what a row stands for').choices(LEVELS).default('system'))
    .option('--by <meta.field>', 'one set of rows for each value of a field')
    .option('--intervals', 'add 95% intervals, from resampling whole dialogs');
  addRunOptions(addOutOptions(addFormatOption(scoring))).option(
    '--shard <i/n>',
    'score one of n parts, for "dialeval merge"',
  );
  return addGateOptions(scoring).action(async (input: string[], options: ScoreFileOptions & { format: Format }) => {
    const scored = await scoreToFiles(input, options, terminal);
    await present(scoreOutput(scored), options.format);
    if (!scored.result.passed) process.exitCode = 1;
  });
}

export interface ScoreFileOptions extends ScoreOptions {
  /** A file for the gates' results as JUnit XML. */
  junit?: string;
  /** A file for a summary in Markdown. */
  summary?: string;
}

/** Scores, and writes the files that the options name. */
export async function scoreToFiles(input: Input, options: ScoreFileOptions, observer?: Observer): Promise<Scoring> {
  const scored = await score(input, options, observer);
  await writeVerdictFiles(scored.result, scoreOutput(scored), options);
  return scored;
}

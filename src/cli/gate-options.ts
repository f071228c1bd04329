import { type Command, Option } from 'commander';
import type { Verdict } from '../analysis/checks/checks.js';
import { PAIR_BY } from '../analysis/significance/pairing.js';
import { junit } from '../reports/formats/junit.js';
import { summary } from '../reports/formats/summary.js';
import type { Output } from '../reports/table.js';
import { repeated } from './options.js';
import { writeOutput } from '../commands/write.js';

export interface VerdictFiles {
  junit?: string;
  summary?: string;
}

export function pairByOption(): Option {
  const help = 'order pairs turns by row number where ids and texts cannot (default: auto)';
  return new Option('--pair-by <rule>', help).choices(PAIR_BY);
}

export function addGateOptions(command: Command): Command {
  return command
    .optionsGroup('Checks (exit 1 if one fails):')
    .option('--gate <gate>', "a bound such as 'bertscore>=0.85' or 'v2:max(repetition)<=0.5'; repeatable", repeated)
    .option('--baseline <run>', 'fail on a significant regression from this saved run')
    .option(
      '--tolerance <drop>',
      'the drop to let through, as 0.01 or bertscore=0.01; repeatable (default: 0)',
      repeated,
    )
    .option('--min-coverage <share>', 'the least share of turns that a check may rest on (default: 0.9)')
    .addOption(pairByOption())
    .option('--junit <file>', 'write the checks as JUnit XML')
    .option('--summary <file>', 'write the scores and checks as Markdown')
    .optionsGroup('Options:');
}

/** `output` is what the command prints, with the verdict's tables in it. */
export async function writeVerdictFiles(verdict: Verdict, output: Output, files: VerdictFiles): Promise<void> {
  if (files.junit !== undefined) await writeOutput('--junit', files.junit, junit(verdict));
  if (files.summary !== undefined) await writeOutput('--summary', files.summary, summary(verdict, output));
}

import { type Command, InvalidArgumentError, Option } from 'commander';
import { DEVICES, PRECISIONS } from '../models/signal.js';
import { FORMATS } from '../reports/formats/index.js';
import { addInputOptions } from './input-options.js';

/** Gathers the values of a flag that may be given more than once. */
export const repeated = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

export const wholeNumber =
  (least: number) =>
  (text: string): number => {
    if (!/^\d+$/.test(text) || Number(text) < least)
      throw new InvalidArgumentError(`Give a whole number from ${least}.`);
    return Number(text);
  };

export function addFormatOption(command: Command): Command {
  return command.addOption(
    new Option('-f, --format <format>', 'how to print the result')
      .choices(Object.keys(FORMATS))
      .default('table')
      .helpGroup('Output:'),
  );
}

export function addModelOptions(command: Command): Command {
  return command
    .optionsGroup('Models:')
    .addOption(new Option('--device <device>', 'where models run (default: auto)').choices(DEVICES))
    .addOption(new Option('--precision <precision>', 'what models compute in (default: fp32)').choices(PRECISIONS))
    .option('--threads <n>', 'CPU threads for models (default: all that are allowed)', wholeNumber(1))
    .option('--offline', 'use only models that are already downloaded')
    .option('--no-cache', 'neither read nor fill the score cache')
    .optionsGroup('Options:');
}

/** The options of every command that reads and scores input. */
export function addRunOptions(command: Command): Command {
  command
    .optionsGroup('Metrics:')
    .option('-m, --metrics <ids>', 'metrics to compute, joined by commas ("dialeval metrics" lists them)', repeated)
    .option('-p, --preset <name>', 'a set of metrics and their options (default: default)')
    .option('--set <metric.option=value>', "set a metric's option; repeatable", repeated)
    .addOption(
      new Option('--signals <source>', 'where predictions come from (default: model)').choices(['model', 'input']),
    )
    .option('--predictor <name=model>', 'a sequence classifier in place of one predictor; repeatable', repeated)
    .option('--emotion-lexicon <file>', 'your own emotion lexicon (NRC or DLATK form)')
    .option('--function-words <file>', 'your own function-word classes (LIWC or DLATK form)')
    .option('--lexicon <name=file>', 'a weighted lexicon, scored as lexicon.NAME; repeatable', repeated)
    .optionsGroup('Input:');
  return addModelOptions(addInputOptions(command))
    .option('--sample <n>', 'use a seeded sample of n whole dialogs per system', wholeNumber(1))
    .option('--seed <n>', 'the seed of samples, intervals and tests (default: 0)', wholeNumber(0))
    .option('--ignore-signatures', 'compare values even if they were made in different ways')
    .option('--config <file>', 'a JSON file of options, named in camel case');
}

export function addOutOptions(command: Command): Command {
  return command
    .addOption(new Option('-o, --out <dir>', 'save the tables in a folder, as Arrow').helpGroup('Output:'))
    .addOption(new Option('--parquet', 'with --out, save them as Parquet too').helpGroup('Output:'));
}

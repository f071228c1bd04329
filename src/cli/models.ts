import { Command } from 'commander';
import { fetchModels, listModels, verifyModels, type ModelChoice } from '../scoring/models.js';
import { EnvironmentError } from '../errors.js';
import type { Format } from '../reports/formats/index.js';
import { checkedOutput, listOutput } from '../reports/views/models.js';
import { addFormatOption, repeated } from './options.js';
import { present } from './present.js';
import { terminal } from './terminal.js';

type Options = ModelChoice & { format: Format };

function choosing(name: string, description: string): Command {
  return addFormatOption(
    new Command(name)
      .description(description)
      .argument('[model...]', 'Hub names or folders')
      .option('-p, --preset <name>', 'the models that a preset needs')
      .option('-m, --metrics <ids>', 'the models that these metrics need', repeated)
      .option('--set <metric.option=value>', "set a metric's option; repeatable", repeated)
      .option('--predictor <name=model>', 'a sequence classifier in place of one predictor; repeatable', repeated),
  );
}

export function command(): Command {
  const list = addFormatOption(
    new Command('list').description('What is downloaded or shipped, and under which terms.'),
  );
  list.action(({ format }: Options) => present(listOutput(listModels()), format));

  const fetch = choosing('fetch', 'Download models for use with --offline; by default those of the default preset.');
  fetch.action(async (names: string[], options: Options) => {
    await present(checkedOutput(await fetchModels(names, options, terminal)), options.format);
  });

  const verify = choosing('verify', 'Check downloaded models against their checksums, without the network.');
  verify.action(async (names: string[], options: Options) => {
    const result = await verifyModels(names, options, terminal);
    await present(checkedOutput(result), options.format);
    const problems = result.rows.flatMap((row) => row.problems);
    if (problems.length > 0) throw new EnvironmentError(problems.join('\n'));
  });

  return new Command('models')
    .description('List, download and verify models.')
    .addCommand(list, { isDefault: true })
    .addCommand(fetch)
    .addCommand(verify);
}

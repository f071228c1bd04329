import { Command } from 'commander';
import { validate } from '../analysis/validate.js';
import { InputError } from '../errors.js';
import type { ReadOptions } from '../readers/read.js';
import type { Format } from '../reports/formats/index.js';
import { problemLines, validationOutput } from '../reports/views/validation.js';
import { addInputOptions } from './input-options.js';
import { addFormatOption } from './options.js';
import { present } from './present.js';
import { tell, terminal } from './terminal.js';

export function command(): Command {
  return addFormatOption(addInputOptions(new Command('validate')))
    .description('check input and show what it holds; loads no model')
    .argument('<input...>', 'files, folders, saved runs, or - for standard input')
    .action(async (paths: string[], options: ReadOptions & { format: Format }) => {
      const validation = await validate(paths, options, terminal);
      for (const line of problemLines(validation.problems)) tell('error', line);
      await present(validationOutput(validation), options.format);
      if (!validation.valid) throw new InputError('the input is not valid');
    });
}

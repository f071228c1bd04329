import { Command } from 'commander';
import { profile, type ProfileOptions } from '../analysis/profile/profile.js';
import type { Format } from '../reports/formats/index.js';
import { profileOutput } from '../reports/views/profile.js';
import { addFormatOption, addRunOptions } from './options.js';
import { present } from './present.js';
import { terminal } from './terminal.js';

export function command(): Command {
  const profileCommand = new Command('profile')
    .description('show how a measure varies between systems, agents, dialogs and turns')
    .argument('<input...>', 'files, folders, saved runs, or - for stdin')
    .option('--partner', "profile the partners' words too, as a human baseline")
    .option('--by <meta.field>', 'give the results for each value of a field');
  return addFormatOption(addRunOptions(profileCommand)).action(
    async (input: string[], options: ProfileOptions & { format: Format }) => {
      await present(profileOutput(await profile(input, options, terminal)), options.format);
    },
  );
}

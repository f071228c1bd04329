import { Command, Option } from 'commander';
import { itemsOf, mergeOptions } from '../commands/options/settings.js';
import { flagOf, type OptionSpec } from '../commands/options/tables.js';
import { VERSION } from '../package.js';
import { COMMANDS, type CommandSettings, type CommandSpec } from './commands.js';
import { terminal } from './terminal.js';

export function buildProgram(): Command {
  const program = new Command('dialeval').description('Evaluate dialogue systems.').version(VERSION).exitOverride();
  for (const [name, spec] of Object.entries(COMMANDS)) program.addCommand(commandOf(name, spec));
  return program;
}

function commandOf(name: string, { description, argument, options = {}, run, subcommands = {} }: CommandSpec): Command {
  const command = new Command(name).description(description).exitOverride();
  if (argument) command.argument(...argument);
  const flags = Object.entries(options).map(([option, spec]) => [option, flagFor(option, spec)] as const);
  for (const [, flag] of flags) command.addOption(flag);
  Object.entries(subcommands).forEach(([child, spec], place) =>
    command.addCommand(commandOf(child, spec), { isDefault: place === 0 }),
  );
  if (!run) return command;
  return command.action(async () => {
    // Commander keeps --no-text as `text: false`, where the option is `noText: true`.
    const typed = flags
      .filter(([, flag]) => command.getOptionValueSource(flag.attributeName()) === 'cli')
      .map(([option, flag]): [string, unknown] => [
        option,
        flag.negate || command.getOptionValue(flag.attributeName()),
      ]);
    const given = Object.fromEntries(typed);
    // The command's function merges its options itself. What is printed, and how, may come from a config file too.
    const { format, out, pairs, quiet } = await mergeOptions<CommandSettings>(options, given);
    await run(command.args, { ...given, ...(quiet ? {} : terminal), format, out, pairs });
  });
}

function flagFor(name: string, spec: OptionSpec): Option {
  const { short, value, help, list, choices, heading = 'Options:' } = spec;
  const flags = `${short ? `-${short}, ` : ''}${flagOf(name)}${value ? ` <${value}>` : ''}`;
  const option = new Option(flags, list && list !== 'replaces' ? `${help}; repeatable` : help).helpGroup(heading);
  if (list) option.argParser((text, earlier: string[] = []) => [...earlier, ...itemsOf(spec, text)]);
  return choices ? option.choices(choices) : option;
}

import { Command, Option as Flag } from 'commander';
import { mergeOptions } from '../commands/options/settings.js';
import { OPTIONS } from '../commands/options/tables.js';
import { flagOf, itemsOf, type Option } from '../option.js';
import { VERSION } from '../package.js';
import { COMMANDS, type CommandSpec, HEADINGS } from './commands.js';
import { terminal } from './terminal.js';

export function buildProgram(): Command {
  const program = new Command('dialeval').description('Evaluate dialogue systems.').version(VERSION).exitOverride();
  for (const [heading, names] of Object.entries(HEADINGS)) {
    program.commandsGroup(heading);
    for (const name of names) program.addCommand(commandOf(name, COMMANDS[name]));
  }
  return program.helpCommand(true);
}

function commandOf(name: string, spec: CommandSpec): Command {
  const command = new Command(name).description(spec.description).exitOverride();
  if ('subcommands' in spec) {
    Object.entries(spec.subcommands).forEach(([child, own], place) =>
      command.addCommand(commandOf(child, own), { isDefault: place === 0 }),
    );
    return command;
  }
  if (spec.argument) command.argument(...spec.argument);
  const flags = Object.entries<Option>(OPTIONS[spec.options]).map(
    ([key, option]) => [key, flagFor(key, option)] as const,
  );
  for (const [, flag] of flags) command.addOption(flag);
  return command.action(async () => {
    // Commander keeps --no-text as `text: false`, where the option is `noText: true`.
    const typed = flags
      .filter(([, flag]) => command.getOptionValueSource(flag.attributeName()) === 'cli')
      .map(([key, flag]): [string, unknown] => [key, flag.negate || command.getOptionValue(flag.attributeName())]);
    const settings = await mergeOptions(spec.options, Object.fromEntries(typed));
    const isQuiet = 'quiet' in settings && settings.quiet;
    await spec.run(command.args, { ...settings, ...(isQuiet ? {} : terminal) } as never);
  });
}

function flagFor(name: string, option: Option): Flag {
  const { short, value, help, list, choices, heading = 'Options:' } = option;
  const flags = `${short ? `-${short}, ` : ''}${flagOf(name)}${value ? ` <${value}>` : ''}`;
  const flag = new Flag(flags, list && list !== 'replaces' ? `${help}; repeatable` : help).helpGroup(heading);
  if (list) flag.argParser((text, earlier: string[] = []) => [...earlier, ...itemsOf(option, text)]);
  return choices ? flag.choices(choices) : flag;
}

import type { Command, Option } from 'commander';
import { InputError, messageOf } from '../errors.js';
import { readConfig } from '../scoring/config.js';

/**
 * Gives a command the options of its `--config` file, as if they had been typed before its flags: a flag replaces the
 * file's value, and a repeatable flag adds to it. Options of other commands are left to those.
 */
export async function applyConfig(command: Command): Promise<void> {
  const { config: file } = command.opts<{ config?: string }>();
  if (file === undefined) return;
  const config = await readConfig(file);
  if (config.noCache) config.cache = false;
  for (const option of command.options) {
    const name = option.attributeName();
    if (config[name] === undefined) continue;
    const typed: unknown = command.getOptionValueSource(name) === 'cli' ? command.getOptionValue(name) : undefined;
    try {
      const value = parse(option, config[name]);
      const adds = Array.isArray(value) && Array.isArray(typed) && name !== 'metrics';
      command.setOptionValueWithSource(
        name,
        adds ? [...(value as unknown[]), ...(typed as unknown[])] : (typed ?? value),
        'config',
      );
    } catch (error) {
      throw new InputError(`the option "${name}" is ${JSON.stringify(config[name])}. ${messageOf(error)}`, { file });
    }
  }
}

function parse(option: Option, given: unknown): unknown {
  if (typeof given === 'boolean') return given;
  const texts = [given].flat().map(String);
  if (option.variadic && !option.parseArg) return texts;
  return texts.reduce<unknown>((earlier, text) => (option.parseArg ? option.parseArg(text, earlier) : text), undefined);
}

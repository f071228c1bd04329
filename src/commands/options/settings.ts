import { inspect } from 'node:util';
import { InputError } from '../../errors.js';
import { defaultsOf, type Given, itemsOf, type Option, type OptionTable, type Values } from '../../option.js';
import { isObject, type Json } from '../../readers/fields/literals.js';
import { suggest } from '../../suggest.js';
import { readConfig } from './config-file.js';
import { ALL_OPTIONS, OPTIONS } from './tables.js';

/** How far one long step has come, such as a download or a model's pass over the texts. */
export interface Progress {
  label: string;
  done: number;
  total: number;
  /** What is counted, such as `turns`, `tokens` or `MB`. */
  unit: string;
}

/** What every call takes beside its command's flags. */
export interface CallOptions {
  /** Called when a step starts, about ten times a second while it runs, and when it ends. */
  onProgress?: (progress: Progress) => void;
  /** Called once with each note, as it arises. */
  onNote?: (note: string) => void;
  /** Once it is aborted, the call rejects with its reason and writes no more files. */
  signal?: AbortSignal;
}

export type Command = keyof typeof OPTIONS;

/** What a program may pass to a command: its flags in camel case, but for those that say how to print. */
export type Options<Name extends Command> = Omit<Given<(typeof OPTIONS)[Name]>, 'format' | 'quiet'> & CallOptions;

/** The key of what the merge found out. It is a symbol, so that no option can stand in for it. */
export const MERGED = Symbol('merged');

export interface Merged {
  /** `filesRead` are named by the options, and `fromConfig` are the options that only a config file gave. */
  [MERGED]: { filesRead: readonly string[]; fromConfig: readonly string[] };
}

/** A command's options once they are checked and merged. */
export type Settings<Name extends Command> = Values<(typeof OPTIONS)[Name]> & CallOptions & Merged;

/**
 * The one merge of config files and options. Each file gives the options that the command has. Later files, and then the
 * options themselves, replace those values or add to them. Settings that the command line has merged stay as they are.
 */
export async function mergeOptions<Name extends Command>(command: Name, options: object): Promise<Settings<Name>> {
  if (!isObject(options)) throw new InputError(`the options must be an object, not ${inspect(options)}`);
  if (MERGED in options) return options as Settings<Name>;
  const table: OptionTable = OPTIONS[command];
  const { onProgress, onNote, signal, ...given } = options as Json & CallOptions;
  if (signal !== undefined && typeof signal?.throwIfAborted !== 'function')
    throw new InputError('the option "signal" must be an AbortSignal, such as controller.signal');
  const own = checked(given, table);
  const foreign = own.find(([name]) => !Object.hasOwn(table, name));
  if (foreign) throw new InputError(`"${foreign[0]}" is an option of another command (leave it out)`);

  const inFiles: [string, unknown][] = [];
  for (const file of (own.find(([name]) => name === 'config')?.[1] ?? []) as string[]) {
    const entries = checked(await readConfig(file), table, file);
    inFiles.push(...entries.filter(([name, value]) => table[name] && table[name].isMeant?.(value) !== false));
  }
  const values: Json = defaultsOf(table);
  for (const [name, value] of [...inFiles, ...own]) values[name] = combined(table[name], values[name], value);
  const filesRead = Object.entries(values).flatMap(([name, value]) => filesIn(table[name], value));
  const fromConfig = inFiles.map(([name]) => name).filter((name) => given[name] === undefined);
  const settings: object = { ...values, onProgress, onNote, signal, [MERGED]: { filesRead, fromConfig } };
  return settings as Settings<Name>;
}

function filesIn({ isRead, list }: Option, value: unknown): string[] {
  const texts = isRead ? [value].flat().filter((item) => typeof item === 'string') : [];
  return list === 'pairs' ? texts.map((pair) => pair.slice(pair.indexOf('=') + 1)) : texts;
}

function combined({ list }: Option, earlier: unknown, later: unknown): unknown {
  if (!Array.isArray(earlier) || !Array.isArray(later) || list === 'replaces') return later;
  const nameOf = (pair: string): string => pair.slice(0, Math.max(0, pair.indexOf('='))).trim();
  const isReplaced = (item: string): boolean => list === 'pairs' && later.map(nameOf).includes(nameOf(item));
  return [...(earlier as string[]).filter((item) => !isReplaced(item)), ...(later as unknown[])];
}

/** `file` is the config file that the options come from, if they do. */
function checked(options: Json, table: OptionTable, file?: string): [string, unknown][] {
  const location = file === undefined ? undefined : { file };
  return Object.entries(options)
    .filter(([, given]) => given !== undefined)
    .map(([name, given]) => {
      if (!Object.hasOwn(ALL_OPTIONS, name)) {
        const remedy = suggest(name, Object.keys(ALL_OPTIONS), 'options are the flags in camel case');
        throw new InputError(`there is no option "${name}" (${remedy})`, location);
      }
      const option = table[name] ?? ALL_OPTIONS[name];
      const value = option.parse(given);
      if (value === undefined)
        throw new InputError(`the option "${name}" must be ${option.expects}, not ${inspect(given)}`, location);
      // The items of a program's own list are never split, while those of a file are read as flags are.
      const isSplit = file !== undefined && option.separator;
      return [name, isSplit ? (value as string[]).flatMap((item) => itemsOf(option, item)) : value];
    });
}

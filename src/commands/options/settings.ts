import { inspect } from 'node:util';
import { InputError } from '../../errors.js';
import { isObject, type Json } from '../../readers/fields/literals.js';
import { suggest } from '../../suggest.js';
import { readConfig } from './config-file.js';
import { ALL_OPTIONS, type OptionSpec, type OptionTable } from './tables.js';
import type { CallOptions } from './types.js';

type AsList<Value> = [Extract<Value, readonly unknown[]>] extends [never] ? Value : Extract<Value, readonly unknown[]>;

/** A command's options once they are checked and merged. An option that may be a list is one. */
export type Settings<Options> = { [Name in keyof Options]: AsList<Options[Name]> } & {
  /** The config files that were merged in. */
  configFiles?: readonly string[];
  /** The options that only a config file gave. */
  fromConfig?: readonly string[];
};

/**
 * The one merge of config files and options, for the command line and the library alike. Each file gives the options that
 * the command has. Later files, and then the options themselves, replace those values or add to them.
 */
export async function mergeOptions<Options extends CallOptions>(
  table: OptionTable,
  options: Options,
): Promise<Settings<Options>> {
  if (!isObject(options)) throw new InputError(`the options must be an object, not ${inspect(options)}`);
  const { onProgress, onNote, signal, ...given } = options;
  if (signal !== undefined && typeof signal?.throwIfAborted !== 'function')
    throw new InputError('the option "signal" must be an AbortSignal, such as controller.signal');
  const { config = [], ...own } = checked(given);
  // Other options that a command lacks do no harm, but this one would be taken to prevent a bill.
  if ('dryRun' in own && own.dryRun && !('dryRun' in table)) throw new InputError('only score has the option "dryRun"');
  const layers: Json[] = [];
  for (const file of config as string[]) {
    const entries = Object.entries(checked(await readConfig(file), file));
    layers.push(Object.fromEntries(entries.filter(([name]) => Object.hasOwn(table, name))));
  }
  const fromConfig = layers.flatMap(Object.keys).filter((name) => !Object.hasOwn(own, name));
  const merged: Json = { onProgress, onNote, signal, configFiles: config, fromConfig };
  for (const [name, value] of [...layers, own].flatMap((layer) => Object.entries(layer))) {
    merged[name] = combined(ALL_OPTIONS[name], merged[name], value);
  }
  return merged as Settings<Options>;
}

export function itemsOf({ separator }: OptionSpec, text: string): string[] {
  return separator ? text.trim().split(separator) : [text];
}

function combined({ list }: OptionSpec, earlier: unknown, later: unknown): unknown {
  if (!Array.isArray(earlier) || !Array.isArray(later) || list === 'replaces') return later;
  const nameOf = (pair: string): string => pair.slice(0, Math.max(0, pair.indexOf('='))).trim();
  const isReplaced = (item: string): boolean => list === 'pairs' && later.map(nameOf).includes(nameOf(item));
  return [...(earlier as string[]).filter((item) => !isReplaced(item)), ...(later as unknown[])];
}

/** `file` is the config file that the options come from, if they do. */
function checked(options: Json, file?: string): Json {
  const location = file === undefined ? undefined : { file };
  const entries = Object.entries(options).filter(([, value]) => value !== undefined);
  const { cache, ...others } = Object.fromEntries(
    entries.map(([name, value]): [string, unknown] => {
      if (!Object.hasOwn(ALL_OPTIONS, name)) {
        const remedy = suggest(name, Object.keys(ALL_OPTIONS), 'options are the flags in camel case');
        throw new InputError(`there is no option "${name}" (${remedy})`, location);
      }
      const spec = ALL_OPTIONS[name];
      const keepsItemsWhole = file === undefined && Array.isArray(value);
      const parsed = name === 'plugin' && file === undefined ? [value].flat() : valueOf(spec, value, keepsItemsWhole);
      if (parsed !== undefined) return [name, parsed];
      throw new InputError(`the option "${name}" must be ${expectedBy(spec)}, not ${inspect(value)}`, location);
    }),
  );
  return cache === undefined ? others : { ...others, noCache: !cache || others.noCache === true };
}

/** Gives `undefined` for a value that the option does not take. The items of a program's own list are never split. */
function valueOf(spec: OptionSpec, given: unknown, keepsItemsWhole: boolean): unknown {
  const isText = (item: unknown): boolean => typeof item === 'string' || Number.isFinite(item);
  if (spec.list) {
    const items =
      spec.list === 'pairs' && isObject(given)
        ? Object.entries(given).flatMap((pair) => (pair[1] === undefined ? [] : pair.join('=')))
        : [given].flat();
    if (!items.every(isText)) return undefined;
    return items.map(String).flatMap((text) => (keepsItemsWhole ? text : itemsOf(spec, text)));
  }
  if (spec.value === undefined) return typeof given === 'boolean' ? given : undefined;
  if (!isText(given)) return undefined;
  if (spec.least === undefined) return spec.choices?.includes(String(given)) === false ? undefined : String(given);
  return /^\d+$/.test(String(given)) && Number(given) >= spec.least ? Number(given) : undefined;
}

function expectedBy({ list, value, choices, least }: OptionSpec): string {
  if (list) return 'a text or a list of texts';
  if (least !== undefined) return `a whole number from ${least}`;
  return choices ? `one of ${choices.join(', ')}` : value === undefined ? 'true or false' : 'a text';
}

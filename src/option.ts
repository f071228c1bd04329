/** The kinds of option. One declaration gives an option its flag, help, type, check and schema. */

/** `Given` is what a program may pass, and `Value` what a command gets. */
export interface Option<Given = unknown, Value = Given> {
  readonly help: string;
  /** What the help calls the value. An option without one is a switch. */
  readonly value?: string;
  readonly short?: string;
  readonly heading?: string;
  readonly choices?: readonly string[];
  readonly default?: Value;
  /** Whether it names files that are read, which no output may overwrite. Of `NAME=FILE`, that is the second part. */
  readonly isRead?: boolean;
  /**
   * Makes the option a list, and says what its items do to those of a config file: add to them, replace them all, or,
   * being `NAME=VALUE`, replace those of the same name.
   */
  readonly list?: 'adds' | 'replaces' | 'pairs';
  /** Splits one text into several items. */
  readonly separator?: RegExp;
  /** False for a value in a config file that is meant for another command's option of this name. */
  isMeant?(value: Value): boolean;
  /** The JSON schema of a value in a config file. */
  readonly schema: object;
  /** Ends the sentence "it must be". */
  readonly expects: string;
  /** Gives `undefined` for a value that the option does not take. */
  parse(given: Given): Value | undefined;
}

export type OptionTable = Readonly<Record<string, Option>>;

/** What a program may pass for the options of a table. */
export type Given<Table extends OptionTable> = {
  -readonly [Name in keyof Table]?: Parameters<Table[Name]['parse']>[0];
};

/** The options of a table once they are checked. One with a default always has a value. */
export type Values<Table extends OptionTable> = {
  -readonly [Name in keyof Table]?: ReturnType<Table[Name]['parse']>;
} & { [Name in keyof Table as Table[Name] extends { default: unknown } ? Name : never]: Table[Name]['default'] };

type Extras = Pick<Option, 'short' | 'isRead' | 'separator'>;
export type Texts = string | readonly string[];
export type Pairs = Texts | Readonly<Record<string, string | number | boolean | null | undefined>>;

export const COMMA = /\s*,\s*/;
const TEXT = ['string', 'number'];
const isText = (item: unknown): boolean => typeof item === 'string' || Number.isFinite(item);

export const flagOf = (name: string): string => `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`;

export function toggle(help: string, extras?: Extras): Option<boolean> {
  const parse = (given: unknown): boolean | undefined => (typeof given === 'boolean' ? given : undefined);
  return { help, schema: { type: 'boolean' }, expects: 'true or false', parse, ...extras };
}

export function text<Given = string>(value: string, help: string, extras?: Extras): Option<NoInfer<Given>, string> {
  const parse = (given: unknown): string | undefined => (isText(given) ? String(given) : undefined);
  return { value, help, schema: { type: TEXT }, expects: 'a text', parse, ...extras };
}

/** A file that is read. */
export const file = (help: string): Option<string> => text('file', help, { isRead: true });

export function choice<const Name extends string>(
  value: string,
  choices: readonly Name[],
  help: string,
  extras?: Extras,
): Option<NoInfer<Name>> {
  const parse = (given: unknown): Name | undefined => choices.find((name) => name === given);
  return { value, help, choices, schema: { enum: choices }, expects: `one of ${choices.join(', ')}`, parse, ...extras };
}

/** A whole number, from `least` up. */
export function whole(least: number, help: string, value = 'n'): Option<number> {
  const parse = (given: unknown): number | undefined =>
    isText(given) && /^\d+$/.test(String(given)) && Number(given) >= least ? Number(given) : undefined;
  return { value, help, schema: { type: 'integer', minimum: least }, expects: `a whole number from ${least}`, parse };
}

export function list<Given = Texts>(
  value: string,
  merging: Option['list'],
  help: string,
  extras?: Extras,
): Option<NoInfer<Given>, readonly string[]> {
  const schema = { type: [...TEXT, 'array', ...(merging === 'pairs' ? ['object'] : [])], items: { type: TEXT } };
  function parse(given: unknown): string[] | undefined {
    const isRecord = merging === 'pairs' && typeof given === 'object' && given !== null && !Array.isArray(given);
    const items = isRecord
      ? Object.entries(given).flatMap((pair) => (pair[1] === undefined ? [] : pair.join('=')))
      : [given].flat();
    if (!items.every(isText)) return undefined;
    return items.map(String).flatMap((item) => (Array.isArray(given) ? item : itemsOf(extras ?? {}, item)));
  }
  return { value, help, list: merging, schema, expects: 'a text or a list of texts', parse, ...extras };
}

/** A list of `NAME=VALUE`, which a program or a config file may also give as an object. */
export const pairs = (value: string, help: string, extras?: Extras): Option<Pairs, readonly string[]> =>
  list(value, 'pairs', help, extras);

export function itemsOf({ separator }: Pick<Option, 'separator'>, given: string): string[] {
  return separator ? given.trim().split(separator) : [given];
}

export function withDefault<Given, Value>(
  value: NoInfer<Value>,
  option: Option<Given, Value>,
): Option<Given, Value> & { default: Value } {
  return { ...option, default: value, help: `${option.help} (default: ${String(value)})` };
}

export function defaultsOf<Table extends OptionTable>(table: Table): Values<Table> {
  const defaults = Object.entries(table).flatMap(([name, option]) =>
    'default' in option ? [[name, option.default]] : [],
  );
  return Object.fromEntries(defaults) as Values<Table>;
}

/** Those of some values that belong to the options of a table. */
export function pick<Table extends OptionTable>(table: Table, values: Values<Table>): Values<Table> {
  return Object.fromEntries(Object.entries(values).filter(([name]) => Object.hasOwn(table, name))) as Values<Table>;
}

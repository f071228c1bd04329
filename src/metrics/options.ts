/** `null` leaves the choice to the metric, as with a model's usual layer. */
export type OptionValue = string | number | boolean | null;
export type OptionValues = Record<string, OptionValue>;

export interface OptionSpec<Value extends OptionValue = OptionValue> {
  readonly description: string;
  readonly default: Value;
  /** What the option takes, worded to follow "must be". */
  readonly expects: string;
  /** Gives `undefined` for text that the option does not take. */
  parse(text: string): Value | undefined;
}

export type OptionSpecs<Options> = { readonly [Name in keyof Options]: OptionSpec<Options[Name] & OptionValue> };

export function flagOption<Default extends boolean | null>(
  description: string,
  fallback: Default,
): OptionSpec<boolean | Default> {
  const parse = (text: string): boolean | undefined => (/^(true|false)$/i.test(text) ? /^t/i.test(text) : undefined);
  return { description, default: fallback, expects: 'true or false', parse };
}

export function integerOption<Default extends number | null>(
  description: string,
  fallback: Default,
  least: number,
): OptionSpec<number | Default> {
  const parse = (text: string): number | undefined => (/^\d+$/.test(text) && +text >= least ? +text : undefined);
  return { description, default: fallback, expects: `a whole number from ${least}`, parse };
}

export function numberOption<Default extends number | null>(
  description: string,
  fallback: Default,
  [least, most]: readonly [number, number],
): OptionSpec<number | Default> {
  const parse = (text: string): number | undefined => (text && +text >= least && +text <= most ? +text : undefined);
  return { description, default: fallback, expects: `a number from ${least} to ${most}`, parse };
}

/** The first choice is the default. */
export function choiceOption<const Choice extends string>(
  description: string,
  choices: readonly Choice[],
): OptionSpec<Choice> {
  const parse = (text: string): Choice | undefined => choices.find((choice) => choice === text);
  return { description, default: choices[0], expects: choices.join(' or '), parse };
}

export function textOption<Default extends string | null>(
  description: string,
  fallback: Default,
  expects: string,
): OptionSpec<string | Default> {
  return { description, default: fallback, expects, parse: (text) => text || undefined };
}

export function defaultsOf(specs: OptionSpecs<OptionValues>): OptionValues {
  return Object.fromEntries(Object.entries(specs).map(([name, spec]) => [name, spec.default]));
}

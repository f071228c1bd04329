/** The words of units, currencies, months and numbers in many languages, from Node's Unicode CLDR, convert and n2words. */
import type { Unit as UnitName } from 'convert';
import type { Unit } from './value.js';

/** In any other language, a value is read from its digits and symbols alone. English comes first, and wins a clash. */
const LOCALES = (
  'en-US de-DE fr-FR es-ES it-IT pt-PT nl-NL sv-SE da-DK nb-NO fi-FI pl-PL cs-CZ ro-RO hu-HU tr-TR el-GR ru-RU uk-UA ' +
  'id-ID vi-VN ar-SA he-IL hi-IN th-TH ja-JP ko-KR zh-Hans-CN'
).split(' ');
/** Units that are read in every language. The others' names clash with English words, as the Italian "once" does. */
const COMMON_UNITS = 'second minute hour day week month year gram kilogram meter kilometer liter percent'.split(' ');
const ENGLISH_UNITS = (
  'millisecond ounce pound stone millimeter centimeter inch foot yard mile milliliter gallon acre hectare celsius ' +
  'fahrenheit kilobyte megabyte gigabyte terabyte'
).split(' ');
/** Spellings that CLDR lacks, by the name that `convert` knows. */
const SPELLINGS = {
  milligram: ['mg', 'milligram', 'milligrams'],
  microgram: ['µg', 'μg', 'mcg', 'microgram', 'micrograms'],
  milliliter: ['ml'],
  liter: ['l'],
  pound: ['lbs'],
  kilogram: ['kilo', 'kilos'],
  kilobyte: ['KB'],
  hour: ['hrs', 'Std'],
  minute: ['mins', 'Min'],
  kWh: ['kWh'],
  MWh: ['MWh'],
  kW: ['kW'],
};
/** Currencies whose names are read. The codes and symbols of all are. */
const NAMED_CURRENCIES = ['USD', 'EUR', 'GBP', 'JPY', 'CNY', 'INR', 'CHF', 'SEK', 'PLN', 'BRL', 'KRW'];
/** Numbers that bring out a word's plural forms. */
const SAMPLES = [1, 2, 5];
const LARGEST_WORD = 100;
const SECONDS_IN_YEAR = 365 * 86400;

export interface Word<Meaning> {
  readonly meaning: Meaning;
  readonly locales: Set<string>;
}

export interface Vocabulary {
  /** Abbreviations and symbols as they are written, and words in lower case. */
  readonly units: ReadonlyMap<string, Word<Unit>>;
  /** Such as "million". */
  readonly scales: ReadonlyMap<string, Word<number>>;
  /** From 0 to 100, with spaces for hyphens. */
  readonly numbers: ReadonlyMap<string, Word<number>>;
  readonly months: ReadonlyMap<string, Word<number>>;
}

type Words<Meaning> = Map<string, Word<Meaning>>;

function add<Meaning>(words: Words<Meaning>, word: string, meaning: Meaning, locale = LOCALES[0]): void {
  if (!words.has(word) && word) words.set(word, { meaning, locales: new Set() });
  const entry = words.get(word);
  if (entry?.meaning === meaning) entry.locales.add(locale);
}

/** What a format writes for one part of a number, such as its unit. */
function partsOf(locale: string, options: Intl.NumberFormatOptions, type: string, numbers = SAMPLES): string[] {
  const format = new Intl.NumberFormat(locale, { ...options, maximumFractionDigits: 0 });
  return numbers.map((number) => format.formatToParts(number).findLast((part) => part.type === type)?.value ?? '');
}

export async function loadVocabulary(): Promise<Vocabulary> {
  const units: Words<Unit> = new Map();
  await addMeasures(units);
  addCurrencies(units);
  return { units, scales: scales(), numbers: await numbers(), months: months() };
}

async function addMeasures(units: Words<Unit>): Promise<void> {
  const { convert, getMeasureKind, MeasureKind } = await import('convert');
  const bases = new Map<string, string>();
  const unitOf = (name: string): Unit => {
    if (name === 'percent') return { measure: name, name, size: 1, zero: 0 };
    const measure = MeasureKind[getMeasureKind(name as UnitName)];
    if (!bases.has(measure)) bases.set(measure, name);
    const [zero, one] = [0, 1].map((number) => convert(number, name as 'm').to(bases.get(measure) as 'm'));
    // To convert, a month is 30 days, so that 24 of them would fall short of two years.
    return { measure, name, size: name === 'month' ? SECONDS_IN_YEAR / 12 : one - zero, zero };
  };
  const names = new Set([...COMMON_UNITS, ...ENGLISH_UNITS, ...Object.keys(SPELLINGS)]);
  const byName = new Map(Array.from(names, (name) => [name, unitOf(name)]));
  for (const [name, words] of Object.entries(SPELLINGS)) for (const word of words) add(units, word, byName.get(name)!);
  for (const unit of [...COMMON_UNITS, ...ENGLISH_UNITS]) {
    const wordsIn = (locale: string, unitDisplay: 'long' | 'short' | 'narrow'): string[] =>
      partsOf(locale, { style: 'unit', unit, unitDisplay }, 'unit');
    const short = [...wordsIn('en-US', 'short'), ...(unit === 'hour' ? wordsIn('en-US', 'narrow') : [])];
    for (const word of short.filter((each) => each !== 'in' && each !== 'st')) add(units, word, byName.get(unit)!);
    for (const word of wordsIn('en-GB', 'long')) add(units, word.toLowerCase(), byName.get(unit)!);
    for (const locale of COMMON_UNITS.includes(unit) ? LOCALES : LOCALES.slice(0, 1)) {
      const words = wordsIn(locale, 'long').filter((word) => !/^[a-z]{1,2}$/.test(word));
      for (const word of words) add(units, word.toLowerCase(), byName.get(unit)!, locale);
    }
  }
}

/** Currencies that share a symbol count as one, since "$" does not say which dollar it is. */
function addCurrencies(units: Words<Unit>): void {
  const bySymbol = new Map<string, Unit>();
  const current = new Intl.DisplayNames('en', { type: 'currency' });
  for (const currency of Intl.supportedValuesOf('currency').filter((code) => !/\d/.test(current.of(code) ?? ''))) {
    const wordsIn = (locale: string, currencyDisplay: 'narrowSymbol' | 'name'): string[] =>
      partsOf(locale, { style: 'currency', currency, currencyDisplay }, 'currency');
    const [name] = wordsIn('en-US', 'narrowSymbol');
    if (!bySymbol.has(name)) bySymbol.set(name, { measure: 'money', name, size: 1, zero: 0 });
    const unit = bySymbol.get(name)!;
    add(units, currency, unit);
    if (/\p{Sc}|^(?:kr|zł|Kč|Rs)$/u.test(name)) add(units, name, unit);
    if (!NAMED_CURRENCIES.includes(currency)) continue;
    add(units, currency.toLowerCase(), unit);
    for (const locale of LOCALES) {
      // English puts the country first, as in "US dollars". Names of several words in other languages are left out.
      const words = wordsIn(locale, 'name').map((word) => (locale === LOCALES[0] ? word.split(' ').at(-1)! : word));
      for (const word of words.filter((each) => !each.includes(' '))) add(units, word.toLowerCase(), unit, locale);
    }
  }
  const cent = { measure: 'money', size: 0.01, zero: 0 };
  for (const word of ['¢', 'cent', 'cents', 'ct', 'p', 'pence']) add(units, word, cent);
  // A pound is money or weight, so the word says no more than a bare number.
  for (const word of ['pound', 'pounds']) units.delete(word);
}

function scales(): Words<number> {
  const words: Words<number> = new Map();
  for (const [word, scale] of Object.entries({ hundred: 100, k: 1e3, bn: 1e9, mio: 1e6 })) add(words, word, scale);
  for (const locale of LOCALES) {
    const format = new Intl.NumberFormat(locale, {
      notation: 'compact',
      compactDisplay: 'long',
      numberingSystem: 'latn',
    });
    for (const number of [1e3, 1e6, 1e9, 1e12].flatMap((scale) => SAMPLES.map((sample) => sample * scale))) {
      const parts = format.formatToParts(number);
      const [digits, word] = ['integer', 'compact'].map((type) => parts.filter((part) => part.type === type));
      if (digits.length === 1 && word.length === 1)
        add(words, word[0].value.toLowerCase(), number / Number(digits[0].value), locale);
    }
  }
  return words;
}

async function numbers(): Promise<Words<number>> {
  const words: Words<number> = new Map();
  for (const locale of LOCALES) {
    const { toCardinal } = (await import(`n2words/${locale}`)) as { toCardinal: (number: number) => string };
    for (let number = 0; number <= LARGEST_WORD; number++)
      add(words, toCardinal(number).toLowerCase().replaceAll('-', ' '), number, locale);
  }
  return words;
}

function months(): Words<number> {
  const words: Words<number> = new Map();
  for (const [locale, month] of [...LOCALES, 'en-GB'].flatMap(
    (each) =>
      [
        [each, 'long'],
        [each, 'short'],
      ] as const,
  )) {
    const format = new Intl.DateTimeFormat(locale, { day: 'numeric', month, calendar: 'gregory', timeZone: 'UTC' });
    for (let number = 1; number <= 12; number++) {
      const word = format.formatToParts(Date.UTC(2001, number - 1, 15)).find(({ type }) => type === 'month')!.value;
      // Other languages' abbreviations include "set", "out" and "ago", which are told from English by their full stop.
      const isPlain = month === 'long' || locale.startsWith('en');
      if (/^[\p{L}\p{M}]{3,}\.?$/u.test(word) && (isPlain || word.endsWith('.')))
        add(words, word.toLowerCase(), number, locale);
    }
  }
  return words;
}

import { takeAmounts, takeFractions, takeNumberWords, unitInName } from './amounts.js';
import { dateReader, takeTimes } from './calendar.js';
import { takeAddresses, takeIds, takePhones } from './codes.js';
import { Scanner } from './scanner.js';
import type { Value } from './value.js';
import { loadVocabulary, type Vocabulary } from './vocabulary.js';

/** Where a value stands in JSON. */
export interface Field {
  /** The names that lead to it, without places in lists. */
  readonly path: string;
  /** The words of its name, in lower case. */
  readonly words: readonly string[];
  /** What a field "currency" beside it, or above it, holds. */
  readonly currency?: string;
}

/** Finds the values in plain text, in their order. */
export interface ValueReader {
  /** Those that a text surely states. */
  stated(text: string, field?: Field): Value[];
  /** All that a source may be taken to hold, with "three" and "a week". */
  held(text: string, field?: Field): Value[];
}

/** The names of fields, and of groups of fields, that are likely to hold money. */
const MONEY_NAME =
  /(?:amount|price|total|cost|fee|fare|balance|refund|charge|deposit|premium)s?$|(?:prices|fares|fees)\.[^.]+$/i;
const ANY_MONEY = { measure: 'money', size: 1, zero: 0 };

let loading: Promise<ValueReader> | undefined;

/** The libraries and the vocabulary are loaded once, when a metric first needs them. */
export function loadValueReader(): Promise<ValueReader> {
  return (loading ??= loadVocabulary().then((vocabulary) => {
    const takeDates = dateReader(vocabulary);
    const isAmount = (token: string): boolean => {
      const letters = /^\d+-?([A-Za-z]+)$|^([A-Z]{3})\d+$/.exec(token);
      const unit = letters ? vocabulary.units.get(letters[1] ?? letters[2])?.meaning : undefined;
      return unit !== undefined && (letters![1] ? unit.name !== 'liter' : /^(?:USD|EUR|GBP|CHF)/.test(token));
    };
    const read = (text: string, isLenient: boolean): Value[] => {
      const scanner = new Scanner(text);
      const addresses = takeAddresses(scanner);
      const hasDigits = /\d/.test(scanner.rest);
      return [
        ...addresses,
        ...(hasDigits ? takeDates(scanner, isLenient) : []),
        ...takeTimes(scanner),
        ...(hasDigits
          ? [...takePhones(scanner), ...takeIds(scanner, isAmount), ...takeAmounts(scanner, vocabulary)]
          : []),
        ...takeNumberWords(scanner, vocabulary, isLenient),
        ...(isLenient ? takeFractions(scanner, vocabulary) : []),
      ].sort((a, b) => a.start - b.start);
    };
    const readField = (isLenient: boolean) => (text: string, field?: Field) => {
      const values = read(text, isLenient);
      return field && /^-?[\d.]+$/.test(text) ? values.map((value) => inField(value, field, vocabulary)) : values;
    };
    return { stated: readField(false), held: readField(true) };
  }));
}

/** A number in JSON has one reading, and takes its unit from its field. */
function inField(value: Value, { path, words, currency = '' }: Field, vocabulary: Vocabulary): Value {
  if (value.kind !== 'amount') return value;
  const { number } = value.readings.at(-1)!;
  const named = unitInName(vocabulary, words);
  if (named || !MONEY_NAME.test(path)) return { ...value, readings: [{ number, unit: named, hasAnyUnit: !named }] };
  const unit = vocabulary.units.get(currency.toUpperCase())?.meaning;
  if (!unit) return { ...value, readings: [{ number, unit: ANY_MONEY }, { number }] };
  // Payment services count in cents, and do not say so.
  return {
    ...value,
    readings: [{ number, unit }, ...(Number.isInteger(number) ? [{ number: number / 100, unit }] : [])],
  };
}

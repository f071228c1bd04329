/** Numbers, in digits or in words, with their signs, scales and units. */
import type { Scanner } from './scanner.js';
import type { Amount, Quantity, Unit } from './value.js';
import type { Vocabulary, Word } from './vocabulary.js';

/** Thousands are grouped by threes, or as in India. */
const DIGITS =
  /[1-9]\d{0,2}([,.'’ ])\d{3}(?:\1\d{3})*(?!\d)(?:(?!\1)[.,]\d+)?|\d\d?(?:,\d\d)+,\d{3}(?:\.\d+)?|\d+(?:[.,]\d+)?|(?<![\p{L}\d.)])\.\d+/gu;
/** A dash is a sign only if it touches the amount, and does not join it to something before. */
const SIGN = /(?:(?<![\p{L}\d%)\0]|\d ?\p{Sc}? )[-–]|\b(?:minus|negative) )$/u;
const CURRENCY_BEFORE = /(?:(?:\b[A-Z]{1,2})?(\p{Sc})|\b([A-Z]{3}|kr|Rs)\.?) ?(-?)$/u;
/** What may stand between a number and its unit. */
const GAP = /^[ -]?(?:(?:business|working|calendar|full|more|extra|additional|de|US) |d['’])?/;
/** The short scales of money, as in "$2M". Without a currency or a decimal point, these letters are units or parts of ids. */
const MONEY_SCALES = new Map(Object.entries({ K: 1e3, M: 1e6, m: 1e6, B: 1e9 }));
/** Words that stand for one, or a half, of the unit after them. */
const ONE = /^(?:(half )?an?|per|each|every|next|following|previous|the(?= \w+ (?:after|before)))(?= )/i;
const LONGEST_WORD = 24;
/** Scripts that put no space after a word. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]$/u;

interface Found<Meaning> extends Word<Meaning> {
  readonly end: number;
}

/** The longest entry that stands at a place, as a whole word. German adds an "n" to some plurals. */
function wordAt<Meaning>(
  words: ReadonlyMap<string, Word<Meaning>>,
  text: string,
  at: number,
): Found<Meaning> | undefined {
  for (let end = Math.min(text.length, at + LONGEST_WORD); end > at; end--) {
    const word = text.slice(at, end);
    if (/\p{L}/u.test(text[end] ?? '') && /\p{L}$/u.test(word) && !UNSPACED.test(word)) continue;
    const plain = word.length > 2 ? word.toLowerCase().replaceAll('-', ' ') : word;
    const entry =
      words.get(word) ?? words.get(plain) ?? (word.length > 4 ? words.get(plain.replace(/en$/, 'e')) : undefined);
    if (entry) return { ...entry, end };
  }
  return undefined;
}

/** "1.500" is fifteen hundred in some countries, and one and a half in others. */
function numbersIn(digits: string, grouping: string | undefined): { number: number; step: number }[] {
  const read = (text: string): { number: number; step: number } => {
    const [whole, fraction = ''] = text.split(/[.,]/);
    return { number: Number(`${whole}.${fraction}0`), step: 10 ** -fraction.length };
  };
  if (!grouping) return [read(/,.*[,.]/.test(digits) ? digits.replaceAll(',', '') : digits)];
  const grouped = read(digits.replaceAll(grouping, ''));
  return /^\d+(?:\.\d+|,\d\d[1-9])$/.test(digits) ? [grouped, read(digits)] : [grouped];
}

/** The scale and the unit that follow a number. */
function tailAt(
  { scales, units }: Vocabulary,
  text: string,
  at: number,
  isMoney: boolean,
  mayHaveLetter = isMoney,
): { scale: number; unit: Found<Unit> | undefined; end: number } {
  const letter = mayHaveLetter && !/\p{L}/u.test(text[at + 1] ?? '') ? MONEY_SCALES.get(text[at]) : undefined;
  const scale = letter ? { meaning: letter, end: at + 1 } : wordAt(scales, text, at + Number(text[at] === ' '));
  const end = scale?.end ?? at;
  const unit = wordAt(units, text, end + GAP.exec(text.slice(end, end + LONGEST_WORD))![0].length);
  // A symbol that touches the next number is that number's, as in "2 $5 vouchers".
  const isOwn =
    unit &&
    (!isMoney || unit.meaning.measure === 'money') &&
    !/^\p{Sc}\d/u.test(text.slice(unit.end - 1, unit.end + 1));
  return { scale: scale?.meaning ?? 1, unit: isOwn ? unit : undefined, end: isOwn ? unit.end : end };
}

export function takeAmounts(scanner: Scanner, vocabulary: Vocabulary): Amount[] {
  const amounts = [...scanner.rest.matchAll(DIGITS)].map(({ 0: digits, 1: grouping, index }): Amount => {
    const before = scanner.rest.slice(Math.max(0, index - LONGEST_WORD), index);
    const prefix = CURRENCY_BEFORE.exec(before);
    const currency = prefix ? vocabulary.units.get(prefix[1] ?? prefix[2])?.meaning : undefined;
    const lead = currency ? prefix![0] : '';
    const sign = SIGN.exec(before.slice(0, before.length - lead.length))?.[0] ?? '';
    const { scale, unit, end } = tailAt(
      vocabulary,
      scanner.rest,
      index + digits.length,
      Boolean(currency),
      Boolean(currency) || /\.\d+[KMB]$/.test(scanner.rest.slice(index, index + digits.length + 1)),
    );
    const factor = sign || lead.endsWith('-') ? -scale : scale;
    const numbers = numbersIn(digits, grouping);
    const isMinutes = unit?.meaning.name === 'meter' && /\dh ?$/.test(before);
    const own = currency ?? (isMinutes ? vocabulary.units.get('min') : unit)?.meaning;
    const start = index - lead.length - sign.length;
    return {
      kind: 'amount',
      readings: numbers.map(({ number }) => ({ number: factor * number, unit: own })),
      step: scale * numbers.at(-1)!.step,
      isOrdinal: /the $/i.test(before) && /^(?:st|nd|rd|th)\b/.test(scanner.rest.slice(end, end + 3)),
      ...scanner.take(start, end - start),
    };
  });
  return withCompounds(amounts, scanner.rest);
}

/** Each part of "2 h 15 min" can also be read as the whole. */
function withCompounds(amounts: Amount[], text: string): Amount[] {
  const wholeOf = (first?: Amount, second?: Amount): Quantity[] => {
    const [[a], [b]] = [first?.readings ?? [], second?.readings ?? []] as (Quantity | undefined)[][];
    if (!a?.unit || !b?.unit || a.unit.measure !== b.unit.measure || a.unit.size <= b.unit.size) return [];
    const between = text.slice(first!.start + first!.text.length, second!.start);
    return /^ ?(?:and |und |et |y )?$/.test(between)
      ? [{ number: (a.number * a.unit.size) / b.unit.size + b.number, unit: b.unit }]
      : [];
  };
  return amounts.map((amount, place) => ({
    ...amount,
    readings: [...amount.readings, ...wholeOf(amounts[place - 1], amount), ...wholeOf(amount, amounts[place + 1])],
  }));
}

/**
 * Numbers in words. Many are other words in another language, so one is certain only before a unit of its own language.
 * The others, and "a" before a unit, are left out unless `isLenient`.
 */
export function takeNumberWords(scanner: Scanner, vocabulary: Vocabulary, isLenient: boolean): Amount[] {
  return [...scanner.rest.matchAll(/(?<![\p{L}-])\p{L}+/gu)].flatMap(({ 0: first, index }): Amount[] => {
    const text = scanner.rest;
    const article = isLenient ? ONE.exec(text.slice(index, index + LONGEST_WORD)) : null;
    const mayBeNumber = text[index] !== '\0' && vocabulary.numbers.has(first.toLowerCase());
    const word = article
      ? { meaning: article[1] ? 0.5 : 1, end: index + article[0].length, locales: new Set(['en-US']) }
      : mayBeNumber && wordAt(vocabulary.numbers, text, index);
    if (!word) return [];
    const { scale, unit, end } = tailAt(vocabulary, text, word.end, false);
    const isCertain = unit && unit.end - word.end > 3 && [...word.locales].some((locale) => unit.locales.has(locale));
    const isLikely = article ? scale > 1 : word.locales.has('en-US') || first.length > 2;
    if (!isCertain && !(isLenient && isLikely)) return [];
    const readings = [{ number: scale * word.meaning, unit: isCertain ? unit.meaning : undefined }];
    return [{ kind: 'amount', readings, step: scale, ...scanner.take(index, end - index) }];
  });
}

/** "Half" and "a quarter" as percentages. */
export function takeFractions(scanner: Scanner, { units }: Vocabulary): Amount[] {
  return scanner.takeAll(/\b(?:half|quarter)\b/gi, ([word]) => {
    const readings = [{ number: /half/i.test(word) ? 50 : 25, unit: units.get('%')!.meaning }];
    return [{ kind: 'amount' as const, readings, step: 1 }];
  });
}

/** The unit that a field's name gives its number, as in `total_eur` and `weightKg`. A rate's is that before "per". */
export function unitInName({ units }: Vocabulary, words: readonly string[]): Unit | undefined {
  const rate = words.indexOf('per');
  const spellings = (word: string): string[] =>
    word === 'c' || word === 'f'
      ? [`°${word.toUpperCase()}`]
      : word === 'pct'
        ? ['%']
        : word === 's'
          ? ['second']
          : word.length > 1
            ? [word]
            : [];
  const last = words.slice(0, rate < 0 ? undefined : rate).at(-1) ?? '';
  // "day", "month" and "min" more often name a part of a date or a least value.
  if (/^(?:min|hour|day|week|month|year)$/.test(last)) return undefined;
  const candidates = spellings(last).flatMap((word) => [word, ...(word.length === 2 ? [word.toUpperCase()] : [])]);
  return candidates.map((word) => units.get(word)).find((entry) => entry?.locales.has('en-US'))?.meaning;
}

/** Dates and times of day. Patterns find where they stand, so that chrono never guesses at a fraction or a score. */
import type * as Chrono from 'chrono-node';
import { loadDependency } from '../../package.js';
import type { Scanner } from './scanner.js';
import type { CalendarDate, ClockTime, Day, Span } from './value.js';
import type { Vocabulary } from './vocabulary.js';

type Meaning<Value> = Omit<Value, keyof Span>;

const chrono = (): typeof Chrono => (loaded ??= loadDependency<typeof Chrono>('chrono-node'));
let loaded: typeof Chrono | undefined;

/** The languages in which words such as "tomorrow" are read. */
const RELATIVE_LANGUAGES = ['en', 'de', 'fr', 'es', 'it', 'pt', 'nl', 'sv', 'ru', 'uk', 'ja', 'zh'] as const;
/** chrono fills in what a text leaves out from a date. This one is in a leap year. */
const ANY_DAY = new Date(2000, 5, 15, 12);

const START = String.raw`(?<![\dA-Za-z_$€£#]|\d[.,:/])`;
const DAY = String.raw`(\d{1,2})(?:st|nd|rd|th|er|[.ºª°])?`;
const UNTIL = String.raw`(?: ?[-–—&] ?| (?:to|and|or|through|bis|und|au|et|al|y|a|e) (?:zum |the )?)`;
const YEAR = String.raw`(?:,? (?:del? |of )?((?:1[5-9]|2[01])\d\d)(?!\d|[.,:]\d))?`;
const MERIDIEM = String.raw` ?[ap](?:m\b|\. ?m\b\.?)`;

const NUMERIC_DATE = new RegExp(
  String.raw`${START}(?<![A-Za-z]-)(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d)(?:T|(?![-./]?\d))`,
  'g',
);
/** Such as "3/13" and "13.3.", with the word before it. */
const DAY_AND_MONTH = new RegExp(
  String.raw`${START}(?!24/7\b)(?<=(\p{L}*)[,:]? ?)(\d\d?)(?:/(\d\d?)(?![\p{L}\d/]|[.,]\d)|\.(\d\d?)\.(?!\d))`,
  'gu',
);
/** "3/4" is a fraction or a mark, unless one of these words leads up to it. */
const BEFORE_DATE =
  /^(?:on|by|until|till|through|since|from|before|after|due|dated?|expires|\p{L}+day|le|du|au|el|del|il|dal|dia|em|op)$/iu;
/** "13.3." may be a number at the end of a sentence, unless one of these German words leads up to it. */
const BEFORE_DOTTED_DATE = /^(?:am|vom|zum|bis|ab|den|dem|\p{L}+tag|mittwoch)$/iu;
const EAST_ASIAN_DATE = /(?:(\d{4}) ?[年년] ?)?(\d\d?) ?[月월] ?(\d\d?) ?[日일号]/g;
const CLOCK = new RegExp(
  String.raw`${START}(?:(\d\d?)(?:[:.](\d\d))?(?::\d\d)?(?=${MERIDIEM}|${UNTIL}\d\d?(?:[:.]\d\d)?${MERIDIEM}| ?(?:Uhr|uur|o['’]clock)\b)|` +
    String.raw`(\d\d?)(?::|h(?=\d\d\b))(\d\d?)(?::\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?|Z)?(?!\d)|(?<=(?:à|às|dès|de) )(\d\d?) ?h(?: (\d\d))?\b|` +
    String.raw`(\d\d?) ?[時点시](?![間간])(?: ?(\d\d?) ?[分분])?)(${MERIDIEM})?`,
  'gi',
);
const NAMED_TIMES = new Map([
  ['noon', 720],
  ['midday', 720],
  ['midnight', 0],
]);

function dayOf(parsed: Chrono.ParsedComponents): Day {
  const year = parsed.isCertain('year') ? parsed.get('year')! : undefined;
  return { year, month: parsed.get('month')!, day: parsed.get('day')! };
}

/** A date of these parts, if the calendar has one. */
function dated(year: string | undefined, month: number, day: string | undefined): Meaning<CalendarDate>[] {
  const reading = { year: year ? Number(year) : undefined, month, day: day ? Number(day) : undefined };
  const exists = new Date(Date.UTC(reading.year ?? 2000, month - 1, reading.day ?? 1)).getUTCMonth() === month - 1;
  return exists ? [{ kind: 'date', readings: [reading] }] : [];
}

/** A day and a month in digits, in either order. Where they may be two numbers, only a source is taken to hold the date too. */
function takeDaysAndMonths(scanner: Scanner, isLenient: boolean): CalendarDate[] {
  return [...scanner.rest.matchAll(DAY_AND_MONTH)].flatMap(({ 0: text, 1: word, 2: first, 3: second, 4: month, index }) => {
    const orders = month ? [[month, first]] : [[first, second], [second, first]];
    const readings = orders.flatMap(([number, day]) => dated(undefined, Number(number), day).at(0)?.readings ?? []);
    const isSure = month ? BEFORE_DOTTED_DATE.test(word) : BEFORE_DATE.test(word) || /\b0\d/.test(text);
    if (readings.length === 0 || !(isSure || isLenient)) return [];
    return [{ kind: 'date' as const, readings, ...(isSure ? scanner.take(index, text.length) : { text, start: index }) }];
  });
}

/** Gives the function that takes the dates out of a text. A range gives its two ends. */
export function dateReader({ months }: Vocabulary): (scanner: Scanner, isLenient: boolean) => CalendarDate[] {
  const names = [...months.keys()].sort((a, b) => b.length - a.length).map((name) => name.replace('.', '\\.'));
  const month = String.raw`(${names.join('|')})(?![\p{L}])`;
  const dayFirst = new RegExp(
    `${START}(?:${DAY}${UNTIL})?${DAY}[ -]?(?:of |de )?${month}(?:\\.(?= \\d{4}))?${YEAR}`,
    'giu',
  );
  const monthFirst = new RegExp(
    String.raw`(?<!\p{L})${month}\.?(?: (?:the )?${DAY.replace('|er|[.ºª°]', '')}(?:${UNTIL}(\d\d?)(?:st|nd|rd|th)?)?(?![\p{L}\d]|[.,:]\d|${MERIDIEM}))?${YEAR}`,
    'giu',
  );
  const numberOf = (name: string): number => months.get(name.toLowerCase())?.meaning ?? NaN;
  const range = (year: string, name: string, ...days: string[]): Meaning<CalendarDate>[] =>
    days.filter(Boolean).flatMap((day) => dated(year, numberOf(name), day));
  return (scanner, isLenient) => [
    ...scanner.takeAll(NUMERIC_DATE, ([text]): Meaning<CalendarDate>[] => {
      const { strict, GB } = chrono().en;
      const found = [strict, GB].flatMap((order) => order.parse(text.replace('T', '').replace(/[-.]/g, '/'), ANY_DAY));
      return found.length > 0 ? [{ kind: 'date', readings: found.map(({ start }) => dayOf(start)) }] : [];
    }),
    ...takeDaysAndMonths(scanner, isLenient),
    ...scanner.takeAll(EAST_ASIAN_DATE, ([, year, number, day]) => dated(year, Number(number), day)),
    // In "up to 3 may join" and "It is 5. May I help?", the word is a verb.
    ...scanner.takeAll(dayFirst, ([text, from, to, name, year]) =>
      /may$|\. May$/.test(text) ? [] : range(year, name, from, to),
    ),
    ...scanner.takeAll(monthFirst, ([, name, from, to, year]) => {
      if (!from) return year ? dated(year, numberOf(name), undefined) : [];
      return name === 'may' && !year ? [] : range(year, name, from, to);
    }),
  ];
}

/** A time that does not say which half of the day it is in, such as "5:30", has both readings. */
export function takeTimes(scanner: Scanner): ClockTime[] {
  return [
    ...scanner.takeAll(CLOCK, (match): Meaning<ClockTime>[] => {
      const [hour, minute = '0'] = match.slice(1, -1).filter(Boolean);
      const meridiem = match.at(-1)?.replace(/\W/g, '');
      const clock = `${hour === '24' ? '0' : hour}:${minute.padStart(2, '0')} ${meridiem ?? ''}`;
      const start = chrono().en.strict.parse(`at ${clock}`, ANY_DAY).at(0)?.start;
      if (!start) return [];
      const minutes = 60 * start.get('hour')! + start.get('minute')!;
      const isOpen = !meridiem && !hour.startsWith('0') && minutes < 720 && !match[0].includes('Z');
      return [{ kind: 'time', readings: isOpen ? [minutes, minutes + 720] : [minutes] }];
    }),
    ...scanner.takeAll(/\b(?:noon|midday|midnight)\b/gi, ([word]): Meaning<ClockTime>[] => [
      { kind: 'time', readings: [NAMED_TIMES.get(word.toLowerCase())!] },
    ]),
  ];
}

/** The first and the last day of "last month" or "this year". */
function endsOfPeriod(parsed: Chrono.ParsedComponents): Day[] {
  if (!parsed.isCertain('month') && !parsed.isCertain('year')) return [];
  const year = parsed.get('year')!;
  const [first, last] = parsed.isCertain('month') ? [parsed.get('month')!, parsed.get('month')!] : [1, 12];
  return [
    { year, month: first, day: 1 },
    { year, month: last, day: new Date(year, last, 0).getDate() },
  ];
}

/** The dates that words such as "tomorrow" and "next Friday" stand for. A weekday may be the next or the last one. */
export function relativeDates(text: string, today: Required<Day>): CalendarDate[] {
  const now = new Date(today.year, today.month - 1, today.day, 12);
  return RELATIVE_LANGUAGES.flatMap((language) => chrono()[language].casual.parse(text, now)).flatMap((found) =>
    [found.start, ...(found.end ? [found.end] : [])].flatMap((parsed): CalendarDate[] => {
      const isWeekday = parsed.isCertain('weekday') && !parsed.isCertain('day');
      // In a text of another language, a weekday's abbreviation is some common word.
      if (isWeekday && !/\p{L}{5}|[^\p{sc=Latin}\P{L}]/u.test(found.text)) return [];
      if (!isWeekday && /\d/.test(found.text)) return [];
      const span = { kind: 'date' as const, text: found.text, start: found.index };
      if (!isWeekday && !parsed.isCertain('day')) return [{ ...span, readings: endsOfPeriod(parsed) }];
      const readings = (isWeekday ? [0, 7, -7] : [0]).map((shift) => {
        const date = new Date(parsed.get('year')!, parsed.get('month')! - 1, parsed.get('day')! + shift, 12);
        return { year: date.getFullYear(), month: date.getMonth() + 1, day: date.getDate() };
      });
      const isNear = ({ year, month, day }: Required<Day>): boolean =>
        !isWeekday || Math.abs(new Date(year, month - 1, day, 12).getTime() - now.getTime()) < 14 * 864e5;
      return [{ ...span, readings: readings.filter(isNear) }];
    }),
  ).filter(({ readings }) => readings.length > 0);
}

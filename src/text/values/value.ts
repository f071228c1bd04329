/** The exact things that a text can state, and when two of them mean the same. */

/** Where a value stands in its text, and how it is written there. */
export interface Span {
  readonly text: string;
  readonly start: number;
}

export interface Unit {
  /** What it measures, such as `money` or `Time`. Only units of one measure can be compared. */
  readonly measure: string;
  /** A currency's symbol, or a unit's English name. Money that could be of any currency has none. */
  readonly name?: string;
  /** A number in this unit is `zero + size * number` in its measure's base unit. */
  readonly size: number;
  readonly zero: number;
}

export interface Quantity {
  readonly number: number;
  readonly unit?: Unit;
  /** Set for a number in JSON whose field names no unit. It may have any, unlike the 2 of "2 bags". */
  readonly hasAnyUnit?: boolean;
}

/** A text can be read in several ways, as "1.500" and "02/04/2027" can. The likeliest reading comes first. */
export interface Amount extends Span {
  readonly kind: 'amount';
  readonly readings: readonly Quantity[];
  /** The worth of its last digit: .01 for "2.50", and 100,000 for "1.2 million". */
  readonly step: number;
  /** Set for "the 6th", which may be a day of any month. */
  readonly isOrdinal?: boolean;
}

export interface Day {
  readonly year?: number;
  readonly month: number;
  readonly day?: number;
}

export interface CalendarDate extends Span {
  readonly kind: 'date';
  readonly readings: readonly Day[];
}

export interface ClockTime extends Span {
  readonly kind: 'time';
  /** In minutes since midnight. */
  readonly readings: readonly number[];
}

/** An id, a phone number, or an address on the web or for e-mail. */
export interface Code extends Span {
  readonly kind: 'id' | 'phone' | 'address';
  /** Without what may differ between two spellings of it. */
  readonly key: string;
}

export type Value = Amount | CalendarDate | ClockTime | Code;

/** A converted amount may be off by this share, as 1,024 MB are from a GB. */
const CONVERSION_SLACK = 0.025;
/** A number can stand for the end of an id from this many digits, as in "the card ending in 4242". */
const FEWEST_DIGITS = { ofId: 4, ofPhone: 7 };

/** Values of one kind can take each other's place: two prices, two durations, two dates. */
export function kindOf(value: Value): string {
  if (value.kind !== 'amount') return value.kind;
  return value.isOrdinal ? 'date' : (value.readings[0].unit?.measure ?? 'number');
}

/** Whether a source that holds `known` thereby holds `stated`. */
export function holds(known: Value, stated: Value): boolean {
  if (stated.kind === 'amount') {
    if (known.kind === 'amount') return known.readings.some((quantity) => amountsTo(quantity, stated));
    // In many languages, "13 hours" is also a time of day.
    const mayBePart = (unit?: Unit): boolean =>
      !unit || (known.kind === 'time' && unit.name === 'hour' && !/hours?$|hrs?$/i.test(stated.text));
    return stated.readings.some(({ number, unit }) => mayBePart(unit) && hasPart(known, number));
  }
  if (stated.kind === 'date') {
    if (known.kind === 'amount') return known.isOrdinal === true && known.readings[0].number === stated.readings[0].day;
    return known.kind === 'date' && known.readings.some((a) => stated.readings.some((b) => isSameDay(a, b)));
  }
  if (stated.kind === 'time') {
    // "2h30" is also how long something takes.
    if (known.kind === 'amount' && /\dh\d/.test(stated.text))
      return known.readings.some(({ number, unit }) => unit?.name === 'minute' && number === stated.readings[0]);
    if (known.kind === 'amount')
      return /\d ?h(?:eures?|oras?)?$/.test(known.text) && stated.readings.includes(60 * known.readings[0].number);
    return known.kind === 'time' && known.readings.some((minutes) => stated.readings.includes(minutes));
  }
  if (known.kind === 'date' || known.kind === 'time') return false;
  const key = known.kind === 'amount' ? known.text.replace(/\D/g, '') : known.key;
  if (stated.kind === 'address') {
    return (
      `${key}/`.replace(/[?#]/, '/').startsWith(`${stated.key}/`) ||
      key === stated.key ||
      key.endsWith(`@${stated.key}`)
    );
  }
  if (known.kind === 'address') return known.text.split(/[/=?&#]/).some((part) => keyOf(part) === stated.key);
  const [shorter, longer] = [key, stated.key].sort((a, b) => a.length - b.length);
  if (stated.kind === 'phone' || known.kind === 'phone') {
    return shorter.length >= FEWEST_DIGITS.ofPhone && longer.endsWith(shorter.replace(/^0+/, ''));
  }
  // One of the two may lack a prefix, as "#20417" does beside "ORD-20417".
  const isBare = /^\d{3,}$/.test(shorter) && longer.replace(/^\D+/, '') === shorter;
  const isEnd = /^\d+$/.test(stated.key) && stated.key.length === FEWEST_DIGITS.ofId && key.endsWith(stated.key);
  return key === stated.key || isBare || isEnd || known.text.split(/[-_/]/).some((part) => keyOf(part) === stated.key);
}

/** An id without its case and its separators. */
export function keyOf(id: string): string {
  return id.replace(/[^\p{L}\p{N}]/gu, '').toUpperCase();
}

/** Whether a quantity is the stated amount, in its unit and to its last digit. A missing unit fits any. */
export function amountsTo({ number, unit }: Quantity, { readings, step }: Amount): boolean {
  return readings.some((stated) => {
    if (!unit || !stated.unit) {
      const isShare = stated.unit?.measure === 'percent' && Math.abs(number) < 1;
      return isRounded(number, stated.number, step) || (isShare && isRounded(100 * number, stated.number, step));
    }
    if (!fit(unit, stated.unit)) return false;
    const converted = (unit.zero + unit.size * number - stated.unit.zero) / stated.unit.size;
    if (unit.size === stated.unit.size || unit.measure === 'money') return isRounded(converted, stated.number, step);
    // It is rounded to its last digit, but "1 year" is not 13 months.
    const slack = unit.measure === 'Temperature' ? step : CONVERSION_SLACK * Math.abs(converted);
    return Math.abs(converted - stated.number) <= Math.min(slack, Math.max(step / 2, slack / 10));
  });
}

/** Whether amounts in these units can be compared or added. Two currencies cannot. */
export function fit(a: Unit, b: Unit): boolean {
  return a.measure === b.measure && (a.measure !== 'money' || !a.name || !b.name || a.name === b.name);
}

/** Digits may be rounded away where they are many, as in "4 million" or after a division, but 82.50 is not 83. */
function isRounded(exact: number, stated: number, step: number): boolean {
  const isLong = step > 1 || Math.abs(100 * exact - Math.round(100 * exact)) > 1e-6;
  return Math.abs(exact - stated) <= (isLong ? step / 2 : 0) + 1e-9 * Math.abs(exact);
}

function isSameDay(known: Day, stated: Day): boolean {
  const isSameYear = !known.year || !stated.year || known.year === stated.year;
  return isSameYear && known.month === stated.month && (!stated.day || known.day === stated.day);
}

/** Whether a bare number is a part of another value: a date's year or day, a whole hour, or digits of an id. */
function hasPart(known: Exclude<Value, Amount>, number: number): boolean {
  if (known.kind === 'date') return known.readings.some(({ year, day }) => number === year || number === day);
  if (known.kind === 'time')
    return known.readings.some((minutes) => (minutes / 60 - number) % 12 === 0 && number <= 24);
  const isEnd = String(number).length >= FEWEST_DIGITS.ofId && known.key.endsWith(String(number));
  return isEnd || (known.text.match(/\d+/g) ?? []).some((digits) => Number(digits) === number);
}

/** Whether a value follows from others by the simple arithmetic that a reply may do. */
import { amountsTo, type Day, fit, holds, type Quantity, type Unit, type Value } from '../../text/values/value.js';

/** Of more operands than this, some would give any result by chance. */
const MOST_OPERANDS = 12;
const MOST_COUNTS = 6;
const MOST_TERMS = 5;
const MONTHS = 12;
const SECONDS = { day: 86400, month: (365 * 86400) / MONTHS };
const UNIT_OF_DAYS = { measure: 'Time', name: 'day', size: SECONDS.day, zero: 0 };
const UNIT_OF_MINUTES = { measure: 'Time', name: 'minute', size: 60, zero: 0 };

/** The operands are the values `beside` it in its reply, and `others` that the turn is about, each the nearest first. */
export function follows(stated: Value, beside: readonly Value[], others: readonly Value[]): boolean {
  const operands = [...beside, ...others];
  const days = operands.flatMap((value) => (value.kind === 'date' ? value.readings : [])).slice(0, MOST_OPERANDS);
  const times = operands.flatMap((value) => (value.kind === 'time' ? value.readings : [])).slice(0, MOST_OPERANDS);
  const seconds = operands
    .flatMap((value) => (value.kind === 'amount' ? value.readings : []))
    .flatMap(({ number, unit }) => (unit?.measure === 'Time' ? [number * unit.size, -number * unit.size] : []));
  if (stated.kind === 'date' || (stated.kind === 'amount' && stated.isOrdinal)) {
    const results = [...days.flatMap((day) => seconds.map((shift) => shifted(day, shift))), ...endsOfYears(operands)];
    return holds({ ...stated, kind: 'date', readings: results }, stated);
  }
  if (stated.kind === 'time') {
    return times.some((time) =>
      seconds.some(
        (shift) => Math.abs(shift) < SECONDS.day && stated.readings.includes((time + shift / 60 + 1440) % 1440),
      ),
    );
  }
  if (stated.kind !== 'amount') return false;
  const spans = [
    ...pairsOf(days).map(([a, b]) => ({ number: Math.abs(daysBetween(a, b)), unit: UNIT_OF_DAYS })),
    ...pairsOf(times).map(([a, b]) => ({ number: Math.abs(a - b), unit: UNIT_OF_MINUTES })),
  ];
  if (spans.some((span) => amountsTo(span, stated))) return true;
  const { unit } = stated.readings[0];
  const [near, all] = [quantitiesOf(beside), distinct(quantitiesOf(operands))];
  const results = unit?.measure === 'percent' ? percentagesOf(all) : resultsOf(unit, near, all, spans);
  return results.some((number) => amountsTo({ number, unit }, stated));
}

/** Whether two steps of arithmetic on a few values give an amount. That proves little, but may excuse it. */
export function followsInTwoSteps(stated: Value, operands: readonly Value[]): boolean {
  if (stated.kind !== 'amount') return false;
  const { unit } = stated.readings[0];
  const all = distinct(quantitiesOf(operands));
  const [terms, factors] = [termsOf(unit, all), factorsOf(unit, all)];
  return [...resultsOf(unit, all, all, []), ...terms.map((term) => MONTHS * term)]
    .flatMap((first) => [
      ...terms.flatMap((term) => [first + term, Math.abs(first - term)]),
      ...factors.map((factor) => first * factor),
    ])
    .some((number) => amountsTo({ number, unit }, stated));
}

/** The quantities that can be added in a unit, as numbers in it. */
function termsOf(unit: Unit | undefined, quantities: readonly Quantity[]): number[] {
  return quantities
    .filter((term) => (unit && term.unit ? fit(unit, term.unit) : unit === term.unit || term.hasAnyUnit))
    .slice(0, MOST_OPERANDS)
    .map((term) => (unit && term.unit ? (term.number * term.unit.size) / unit.size : term.number));
}

/** What an amount can be multiplied by. A price may be per night or per kilogram, but days are not multiplied by days. */
function factorsOf(unit: Unit | undefined, quantities: readonly Quantity[]): number[] {
  const isCount = (count: Quantity): boolean =>
    count.number > 1 && !(count.unit && ['money', 'percent', unit?.measure].includes(count.unit.measure));
  const counts = quantities.filter(isCount).slice(0, MOST_COUNTS);
  return [
    ...counts.flatMap(({ number }) => [number, 1 / number]),
    ...ratesOf(quantities).flatMap((rate) => [rate, 1 + rate, 1 - rate]),
  ];
}

/** What can be worked out in a unit. Only amounts that the reply itself shows are added in threes or more, or twice. */
function resultsOf(unit: Unit | undefined, near: Quantity[], all: Quantity[], spans: Quantity[]): number[] {
  const [terms, shown] = [termsOf(unit, all), termsOf(unit, near)];
  const factors = factorsOf(unit, [...all, ...spans.filter((span) => span.unit === UNIT_OF_DAYS).slice(0, 1)]);
  const scaled = terms.flatMap((term) => factors.map((factor) => term * factor));
  const differences = pairsOf(terms).map(([a, b]) => Math.abs(a - b));
  // A negative amount may be what a sum takes away, as a discount is.
  const takenAway = differences.filter((difference) => terms.includes(difference)).map((difference) => -difference);
  return [...sumsOf(terms, 2), ...sumsOf(shown, MOST_TERMS), ...differences, ...scaled, ...takenAway];
}

/** One amount as a share of another, the change between them, and what two percentages leave or add up to. */
function percentagesOf(quantities: readonly Quantity[]): number[] {
  const pairs = pairsOf(quantities.slice(0, MOST_OPERANDS)).filter(([a, b]) => a.unit?.name === b.unit?.name);
  const ratios = pairs.flatMap(([{ number: a }, { number: b }]) => [a / b, b / a]);
  const rates = ratesOf(quantities);
  const rests = [...ratios, ...rates].map((share) => Math.abs(1 - share));
  return [...ratios, ...rests, ...sumsOf(rates, 2)].map((share) => 100 * share);
}

function quantitiesOf(values: readonly Value[]): Quantity[] {
  return values.flatMap((value) => (value.kind === 'amount' ? [value.readings[0]] : []));
}

function ratesOf(quantities: readonly Quantity[]): number[] {
  return quantities
    .filter(({ unit }) => unit?.measure === 'percent')
    .slice(0, MOST_COUNTS)
    .map(({ number }) => number / 100);
}

/** The sums of two or more of some numbers, up to `most` of them. */
function sumsOf(numbers: readonly number[], most: number): number[] {
  let sums = [{ total: 0, terms: 0 }];
  for (const number of numbers) {
    const open = sums.filter(({ terms }) => terms < most);
    sums = [...sums, ...open.map(({ total, terms }) => ({ total: total + number, terms: terms + 1 }))];
  }
  return sums.filter(({ terms }) => terms > 1).map(({ total }) => total);
}

function pairsOf<Item>(items: readonly Item[]): [Item, Item][] {
  return items.flatMap((a, place) => items.slice(place + 1).map((b): [Item, Item] => [a, b]));
}

function distinct(quantities: readonly Quantity[]): Quantity[] {
  return [...new Map(quantities.map((each) => [`${each.number} ${each.unit?.name}`, each])).values()];
}

/** The first and the last day of each year that is named by its number. */
function endsOfYears(operands: readonly Value[]): Day[] {
  return quantitiesOf(operands)
    .filter(({ number, unit }) => !unit && /^(?:19|20)\d\d$/.test(String(number)))
    .flatMap(({ number: year }) => [
      { year, month: 1, day: 1 },
      { year, month: MONTHS, day: 31 },
    ]);
}

/** A date that lacks its year has the other's. */
function daysBetween(a: Day, b: Day): number {
  const timeOf = ({ year, month, day }: Day): number => Date.UTC(year ?? a.year ?? b.year ?? 2001, month - 1, day ?? 1);
  return a.day && b.day ? (timeOf(b) - timeOf(a)) / 1000 / SECONDS.day : NaN;
}

/** Months and years move a date by the calendar, and anything else by whole days. */
function shifted({ year, month, day }: Day, seconds: number): Day {
  const months = seconds / SECONDS.month;
  const [byMonths, byDays] = Number.isInteger(months) ? [months, 0] : [0, Math.trunc(seconds / SECONDS.day)];
  const date = new Date(Date.UTC(year ?? 2001, month - 1 + byMonths, (day ?? NaN) + byDays));
  return { year: year && date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
}

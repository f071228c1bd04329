/** The values that a dialog's sources hold, as the dialog goes on. */
import { relativeDates } from '../../text/values/calendar.js';
import type { ValueReader } from '../../text/values/reader.js';
import { type Day, holds, type Value } from '../../text/values/value.js';
import { type Leaf, leavesOf, totalsOf } from './records.js';
import { remembering, type Source } from './sources.js';

/** The characters that are kept on each side of a value. */
const AROUND = 40;

/** A value with the words around it, or with the name of its field. */
export interface Quoted {
  readonly value: Value;
  readonly before: string;
  readonly after: string;
}

export interface Held extends Quoted {
  readonly source: Source['kind'];
}

/** A source's values. They are read when first asked for, since many replies state no value. */
export interface SourceValues {
  readonly kind: Source['kind'];
  readonly held: () => Held[];
  /** The sums of its lists. */
  readonly totals: () => Value[];
}

export function lazily<Made>(make: () => Made): () => Made {
  let made: Made | undefined;
  return () => (made ??= make());
}

export function quote(text: string, values: readonly Value[]): Quoted[] {
  return values.map((value) => {
    const end = value.start + value.text.length;
    const before = text.slice(Math.max(0, value.start - AROUND), value.start);
    return { value, before, after: text.slice(end, end + AROUND) };
  });
}

export function quoteField({ path, text }: Leaf, values: readonly Value[]): Quoted[] {
  return quote(text, values).map((quoted) => ({ ...quoted, before: `${path}: ${quoted.before}` }));
}

export function sourceReader(reader: ValueReader): (source: Source) => SourceValues {
  const inText = (text: string): Quoted[] => quote(text, reader.held(text));
  return remembering(({ kind, data }) => ({
    kind,
    held: lazily(() => {
      const quoted =
        typeof data === 'string'
          ? inText(data.replace(/\*|\\(?=[_$.-])/g, ''))
          : leavesOf(data).flatMap((leaf) => quoteField(leaf, reader.held(leaf.text, leaf)));
      return quoted.map((each) => ({ ...each, source: kind }));
    }),
    totals: lazily(() => totalsOf(data).flatMap((leaf) => reader.held(leaf.text, leaf))),
  }));
}

/** The partner's values, with the dates that words such as "tomorrow" mean if the instructions give today's. */
export function withDatesMeant(own: SourceValues, said: string, instructions: SourceValues): SourceValues {
  const held = lazily(() => {
    const days = instructions.held().flatMap(({ value }) => (value.kind === 'date' ? value.readings : []));
    const today = days.find((day): day is Required<Day> => Boolean(day.year && day.day));
    const meant = quote(said, today ? relativeDates(said, today) : []);
    return [...own.held(), ...meant.map((each) => ({ ...each, source: own.kind }))];
  });
  return { ...own, held };
}

/** Whether it may be chance that one value holds another, as the 30 of "30 tablets" holds "$30", and a date its day. */
export function holdsByChance(known: Value, stated: Value): boolean {
  if (known.kind !== 'amount') return stated.kind === 'amount' && !stated.isOrdinal;
  const [{ unit, hasAnyUnit }] = known.readings;
  return !hasAnyUnit && (stated.kind !== 'amount' || !unit !== !stated.readings[0].unit);
}

/** Where the latest of some sources holds a value, by chance only if none holds it otherwise. */
export function findIn(sources: readonly SourceValues[], value: Value): Held | undefined {
  let byChance: Held | undefined;
  for (let place = sources.length - 1; place >= 0; place--) {
    for (const held of sources[place].held()) {
      if (!holds(held.value, value)) continue;
      if (!holdsByChance(held.value, value)) return held;
      byChance ??= held;
    }
  }
  return byChance;
}

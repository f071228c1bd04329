import { InputError } from '../../errors.js';
import type { Ratings } from '../../hierarchy/levels.js';
import { LIMITS } from '../limits.js';
import { excerpt } from '../../text/masking.js';
import { isObject, type Json, parseCell } from './literals.js';
import { quoted } from './names.js';
import type { FileNotes } from '../notes.js';

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const DECIMAL_COMMA = /^[+-]?\d+,\d+$/;
const NUMBERS = /^\d+(\.\d+)?([\s,;|]+\d+(\.\d+)?)+$/;
const NO_VALUE = /^(|-|n\/?a\b.*|nan|null|none)$/is;
const LIST_CELL = /^\s*\[\s*(\]\s*$|["'{][^]*\]\s*$)/;
/** What joins the items of a list that was written as one text. */
const ITEM_SEPARATOR = /\|\|\||__eou__/;

export const BLANK_REFERENCES = 'blank references, which are compared like any other';

export function isAbsent(value: unknown): value is null | undefined {
  return value === undefined || value === null || Number.isNaN(value);
}

export function wrongType(name: string, expected: string, value: unknown): InputError {
  const found = Array.isArray(value)
    ? 'a list'
    : isObject(value)
      ? 'an object'
      : excerpt(JSON.stringify(value ?? null), 40);
  return new InputError(`${quoted([name])} must be ${expected}, not ${found}`);
}

export function textOf(value: unknown, name: string): string {
  if (typeof value !== 'string') throw wrongType(name, 'text', value);
  if (value.length > LIMITS.text) {
    throw new InputError(`${quoted([name])} is over the limit of ${LIMITS.text.toLocaleString('en')} characters`);
  }
  return value;
}

/** An id, or the name of a system or agent: text, even where it is written as a number. */
export function idOf(value: unknown, name: string): string | undefined {
  if (isAbsent(value)) return undefined;
  if (typeof value === 'number' || typeof value === 'bigint') return String(value);
  if (typeof value !== 'string') throw wrongType(name, 'text or a number', value);
  return value.trim().normalize() || undefined;
}

/** The same, of a field that is only metadata where it holds something else. */
export function nameOf(value: unknown): string | undefined {
  return typeof value === 'string' || typeof value === 'number' ? idOf(value, '') : undefined;
}

/** A finite number, also from text, where a decimal comma is allowed. */
export function numberOf(value: unknown): number | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? value : undefined;
  if (typeof value !== 'string') return undefined;
  if (NUMBER.test(value)) return numberOf(Number(value));
  const text = value.normalize('NFKC').trim().replace('\u2212', '-');
  if (DECIMAL_COMMA.test(text)) return Number(text.replace(',', '.'));
  return NUMBER.test(text) ? numberOf(Number(text)) : undefined;
}

export function turnNumberOf(value: unknown, name: string): number | undefined {
  if (isAbsent(value) || value === '') return undefined;
  const number = numberOf(value);
  if (!Number.isSafeInteger(number)) throw wrongType(name, 'a whole number', value);
  return number;
}

/** The items of a text that joins them with three bars, or as DailyDialog does. */
export function splitItems(text: string): string[] {
  const items = text.replace(/__eou__\s*$/, '').split(ITEM_SEPARATOR);
  return items.length === 1 ? items : items.map((item) => item.trim());
}

/** Reads the values of one file. */
export class Values {
  /** `cells` says that every value is text, so that an empty one is absent and a list has to be read out of it. */
  constructor(
    private readonly cells: boolean,
    private readonly notes: FileNotes,
  ) {}

  /** A list, where one item may stand alone. */
  list(value: unknown, name: string): readonly unknown[] | undefined {
    if (isAbsent(value)) return undefined;
    if (Array.isArray(value)) return value as unknown[];
    if (!this.cells || typeof value !== 'string') return [value];
    if (value === '') return undefined;
    return LIST_CELL.test(value) ? (parsed(value, name) as unknown[]) : splitItems(value);
  }

  object(value: unknown, name: string): Json | undefined {
    if (isAbsent(value) || value === '') return undefined;
    const object = typeof value === 'string' && /^\s*\{/.test(value) ? parsed(value, name) : value;
    if (!isObject(object)) throw wrongType(name, 'an object of names and values', value);
    return object;
  }

  references(value: unknown, name: string): string[] | undefined {
    const texts = this.list(value, name)
      ?.filter((item) => !isAbsent(item))
      .map((item) => textOf(item, name));
    for (const text of texts ?? []) if (!text.trim()) this.notes.count(BLANK_REFERENCES);
    return texts;
  }

  /** The ratings in a field that holds them all, and in columns that hold one each. */
  ratings(fields: Json, all: string | undefined, each: readonly [string, string][] = []): Ratings | undefined {
    if (all === undefined && each.length === 0) return undefined;
    const entries = all === undefined ? [] : Object.entries(this.object(fields[all], all) ?? {});
    for (const [name, column] of each) if (fields[column] !== '') entries.push([name, fields[column]]);
    // Parquet and Arrow give every row all the dimensions, as nulls.
    const given = entries.filter(([, value]) => !isAbsent(value));
    return given.length
      ? Object.fromEntries(given.map(([name, value]) => [name, this.raters(value, name)]))
      : undefined;
  }

  /** One number for each rater who gave one. */
  raters(value: unknown, name: string): number[] {
    if (typeof value === 'number' && Number.isFinite(value)) return [value];
    const numbers: number[] = [];
    for (const item of raterItems(value, name)) {
      if (typeof item === 'object' && item !== null) throw wrongType(name, 'a number or a list of numbers', item);
      const number = typeof item === 'boolean' ? Number(item) : numberOf(item);
      if (number !== undefined) {
        numbers.push(number);
        if (typeof item === 'string' && item.includes(',')) this.notes.count('ratings read with a decimal comma', item);
      } else if (!isAbsent(item) && !(typeof item === 'string' && NO_VALUE.test(item.trim()))) {
        this.notes.count('ratings left out because they are not numbers', quoted([`${item as string}`]));
      }
    }
    return numbers;
  }

  /**
   * A cell becomes a number if that is written the same, so `007` and `1.10` stay text. A decimal comma becomes a
   * point, but not in `1,234`, where it could mark thousands.
   */
  meta(value: unknown): unknown {
    if (!this.cells || typeof value !== 'string') return value;
    const text = value.trim();
    if (text === '') return undefined;
    const written = text.replace('\u2212', '-').replace(',', '.');
    if (!NUMBER.test(written) || /^\D?(0\d|[1-9]\d{0,2},\d{3}$)/.test(text)) return text;
    return String(Number(written)) === written ? Number(written) : written;
  }
}

function raterItems(value: unknown, name: string): readonly unknown[] {
  if (Array.isArray(value)) return value;
  if (typeof value !== 'string' || numberOf(value) !== undefined) return [value];
  const text = value.trim();
  const inner = /^\[([^[\]'"]*)\]$/.exec(text)?.[1];
  if (inner !== undefined) return inner.split(/[\s,;]+/);
  if (/^\[.*\]$/s.test(text)) return parsed(text, name) as unknown[];
  if (/^(true|false)$/i.test(text)) return [/^t/i.test(text)];
  if (text.includes(';') && NUMBERS.test(text)) return text.split(';');
  return NUMBERS.test(text) ? text.split(/[\s,|]+/) : [value];
}

function parsed(text: string, name: string): unknown {
  try {
    return parseCell(text);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${quoted([name])} looks like a list or an object, but is ${error.problem}`);
  }
}

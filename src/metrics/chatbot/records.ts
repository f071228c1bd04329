/** JSON, such as a tool's result: as sentences for an entailment model, and as fields whose values can be read. */
import { groupBy } from '../../hierarchy/units.js';
import type { Field } from '../../text/values/reader.js';

/** A text of more characters than this is prose of its own, and no part of its record's sentence. */
const LONGEST_FIELD = 100;
/** A record of more characters than this is told in several sentences. */
const LONGEST_RECORD = 300;
const FEW_FIELDS = 3;

export interface Leaf extends Field {
  readonly text: string;
}

/** The object or list that a text holds, or else the text. */
export function parsed(data: unknown): unknown {
  if (typeof data !== 'string' || !/^\s*[[{]/.test(data)) return data;
  try {
    return JSON.parse(data);
  } catch {
    return data;
  }
}

export const isNested = (data: unknown): data is object => typeof data === 'object' && data !== null;

export const wordsOfName = (name: string): string => name.replace(/[_-]|(?<=\p{Ll})(?=\p{Lu})/gu, ' ').toLowerCase();

/** Every text and number in some JSON. A name with a digit in it is data too, as in `{"HAT001": {...}}`. */
export function leavesOf(data: unknown, name = '', path = '', currency?: string): Leaf[] {
  if (Array.isArray(data)) return data.flatMap((item) => leavesOf(item, name, path, currency));
  if (!isNested(data)) {
    const isText = typeof data === 'string' || typeof data === 'number' || typeof data === 'bigint';
    return isText ? [{ path, text: String(data), words: wordsOfName(name).split(' '), currency }] : [];
  }
  const fields = Object.entries(data);
  const stated = fields.find(([key, value]) => /currency/i.test(key) && typeof value === 'string')?.[1] as
    string | undefined;
  return fields.flatMap(([key, value]) => [
    ...(/\d/.test(key) ? [key, wordsOfName(key)].map((text) => ({ path, text, words: [] })) : []),
    ...leavesOf(value, key, path ? `${path}.${key}` : key, stated ?? currency),
  ]);
}

/** For each list of records, the total of each field that holds a number, as of the prices of an order's items. */
export function totalsOf(data: unknown): Leaf[] {
  if (!isNested(data)) return [];
  const inner = Object.values(data).flatMap(totalsOf);
  if (!Array.isArray(data) || data.length < 2) return inner;
  const numbers = leavesOf(data).filter(({ text }) => /^-?\d+(?:\.\d+)?$/.test(text));
  const totals = Array.from(groupBy(numbers, ({ path }) => path).values(), (leaves) => ({
    ...leaves[0],
    text: String(+leaves.reduce((sum, { text }) => sum + Number(text), 0).toFixed(6)),
  }));
  return [...totals, ...inner];
}

const isShort = (item: unknown): boolean => !isNested(item) && String(item).length <= LONGEST_FIELD;
const isFlat = (value: unknown): boolean => [value].flat().every(isShort);

/** Each record as a paragraph, such as "order - id: A7; status: in transit; not refundable." */
export function paragraphsOf(data: unknown, name: string): string[] {
  const lead = name && `${name}: `;
  if (isFlat(data)) return [`${lead}${[data].flat().join(', ') || 'none'}.`];
  if (!isNested(data)) return [lead + String(data)];
  if (Array.isArray(data)) return data.flatMap((item) => paragraphsOf(item, name));

  const fields = fieldsOf(data);
  const sentences: string[] = [];
  for (const [key, value] of fields.filter(([, each]) => isFlat(each))) {
    const said = phraseOf(key, value);
    const fits = sentences.length > 0 && sentences.at(-1)!.length + said.length < LONGEST_RECORD;
    sentences.push(fits ? `${sentences.pop()}; ${said}` : (name && `${name} - `) + said);
  }
  const nested = fields.filter(([, value]) => !isFlat(value));
  return [
    ...sentences.map((sentence) => `${sentence}.`),
    ...nested.flatMap(([key, value]) => paragraphsOf(value, key)),
  ];
}

/** A record's fields, named in words. Those of a small record within it, such as a price or an error, count as its own. */
function fieldsOf(record: object): [string, unknown][] {
  return Object.entries(record).flatMap(([key, value]: [string, unknown]): [string, unknown][] => {
    if (value === null || value === undefined) return [];
    const inner = isNested(value) && !Array.isArray(value) ? fieldsOf(value) : [];
    const isSmall = inner.length > 0 && inner.length <= FEW_FIELDS && inner.every(([, each]) => isFlat(each));
    return isSmall ? inner.map(([own, each]) => [`${wordsOfName(key)} ${own}`, each]) : [[wordsOfName(key), value]];
  });
}

/** The model overlooks the "no" of "signature required: no", but not the "not" of "not signature required". */
function phraseOf(key: string, value: unknown): string {
  if (value === false) return key.startsWith('has ') ? `no ${key.slice(4)}` : `not ${key.replace(/^is /, '')}`;
  const inWords = (item: unknown): string => String(item).replace(/^[A-Za-z]+(?:_[A-Za-z]+)+$/, wordsOfName);
  return `${key}: ${value === true ? 'yes' : [value].flat().map(inWords).join(', ') || 'none'}`;
}

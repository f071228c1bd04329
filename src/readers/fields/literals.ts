import type JSON5 from 'json5';
import { InputError, messageOf } from '../../errors.js';
import { loadDependency } from '../../package.js';
import { LIMITS, nestedTooDeep } from '../limits.js';

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const STRING_OR_NUMBER = new RegExp(String.raw`${STRING}|-?\d[\d.eE+-]*`, 'g');
const PYTHON_STRING = String.raw`${STRING}|'[^'\\]*(?:\\.[^'\\]*)*'`;
const PYTHON_TOKEN = new RegExp(
  String.raw`(${PYTHON_STRING})(\s+(?=["']))?|\}\s+(?=\{)|\b(?:None|nan|True|False)\b`,
  'g',
);
const PYTHON_WORDS: Record<string, string> = { None: 'null', nan: 'null', True: 'true', False: 'false' };
const ENCODED = /^\s*(\{\s*["'}]|\[\s*["'{[\]])/;
const ID_NAME = /(^|[^a-z])id$|^(dialog|dialogue|conversation|session|system|agent|model)(id)?$|^[qu]u?id$/i;

export type Json = Record<string, unknown>;

export function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** JSON, or JSON5, which also has `NaN`, comments, trailing commas and single quotes. `toJson5` respells a text that is not JSON. */
export function parseJson(text: string, toJson5 = (source: string): string => source): unknown {
  if (text.length > 2 * LIMITS.nesting) checkNesting(text);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    value = parseJson5((text = toJson5(text)), messageOf(error));
  }
  if (isObject(value)) keepIdsAsWritten(value, text);
  return value;
}

/** A list or object in a table cell: JSON, or as Python or NumPy print one. */
export function parseCell(text: string): unknown {
  return parseJson(text, (source) => source.replace(PYTHON_TOKEN, fromPython));
}

/** The list or object that a text spells out. Any other value, and a text that only looks like one, stays as it is. */
export function decoded(value: unknown): unknown {
  if (typeof value !== 'string' || !ENCODED.test(value)) return value;
  try {
    return parseCell(value);
  } catch (error) {
    if (error instanceof InputError && error.problem !== nestedTooDeep().problem) return value;
    throw error;
  }
}

/** The objects in a list, which may be spelt out in a text. */
export function objectsIn(value: unknown): Json[] {
  const list = decoded(value);
  return Array.isArray(list) ? list.filter(isObject) : [];
}

/** NumPy leaves out the commas between items. */
function fromPython(token: string, string?: string, gap?: string): string {
  if (string !== undefined) return gap ? `${string},` : string;
  return PYTHON_WORDS[token] ?? '},';
}

function parseJson5(text: string, reason: string): unknown {
  try {
    // The library prints a warning for each of these two characters that is not escaped.
    const escaped = text.replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');
    return loadDependency<typeof JSON5>('json5').parse(escaped, finiteOrNull);
  } catch {
    // Node quotes a few characters around the fault. A part of an address could not be recognised, and so not be masked.
    const problem = reason.replace(/, (?:\.{3})?"[^]*is not valid JSON$/, '').replace(/\s+/g, ' ');
    throw new InputError(`not valid JSON (${problem}): look for a missing quote, comma or bracket`);
  }
}

function finiteOrNull(_: string, value: unknown): unknown {
  return typeof value === 'number' && !Number.isFinite(value) ? null : value;
}

/** A double cannot tell 9007199254740993 from its neighbour, nor 1.10 from 1.1. */
function keepIdsAsWritten(row: Json, text: string): void {
  let written: Json | undefined;
  for (const name in row) {
    const value = row[name];
    if (typeof value !== 'number' || Number.isSafeInteger(value) || !Number.isFinite(value)) continue;
    if (!Number.isInteger(value) && !ID_NAME.test(name.replace(/(?<=[a-z])I[dD]$/, '_id'))) continue;
    written ??= parseJson(text.replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? token : `"${token}"`))) as Json;
    row[name] = written[name];
  }
}

function checkNesting(text: string): void {
  let depth = 0;
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '\\') at++;
    else if (character === '"') quoted = !quoted;
    else if (quoted) continue;
    else if (character === ']' || character === '}') depth--;
    else if ((character === '[' || character === '{') && ++depth > LIMITS.nesting) throw nestedTooDeep();
  }
}

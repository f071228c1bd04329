import type { Call, Expectations } from '../../hierarchy/call.js';
import type { FileNotes } from '../notes.js';
import { toolCallsIn } from '../providers/parts.js';
import { decoded, isObject } from './literals.js';
import { type CallRole, quoted } from './names.js';
import { valueAt } from './paths.js';
import { isAbsent, numberOf, splitItems, textOf } from './values.js';

const NO_ERROR = /^\s*(|-|none|null|nan|n\/?a|false|no|ok|success|\{\}|\[\])\s*$/i;
const FAILED_STATUS = /^\s*(error|errored|failed|failure|timeout|timed.out|expired|cancell?ed|[45]\d\d)\s*$/i;
const LISTED_EXPECTATIONS = ['contains', 'not_contains', 'matches', 'tool'];

/** What a row or a message says of its call. A field of another shape is left out. */
export function callOf(field: (role: CallRole) => unknown, notes: FileNotes): Call | undefined {
  return definedFields({
    instructions: instructionsOf(field('instructions')),
    knowledge: knowledgeIn(field('knowledge')),
    toolCalls: toolCallsIn(field('tool_calls')),
    expect: expectationsOf(field('expect'), notes),
  });
}

/** The fields that have a value, if any has. */
export function definedFields<Fields extends object>(fields: Fields): Fields | undefined {
  const defined = Object.entries(fields).filter(([, value]) => value !== undefined);
  return defined.length > 0 ? (Object.fromEntries(defined) as Fields) : undefined;
}

/** A system prompt: a text, or blocks of text, which are joined by line breaks. */
export function instructionsOf(value: unknown): string | undefined {
  return textsIn(value, 'instructions')?.join('\n');
}

export function knowledgeIn(value: unknown): string[] | undefined {
  return textsIn(typeof value === 'string' && value.includes('|||') ? splitItems(value) : value, 'knowledge');
}

/** A text, a block that holds one, or a list of either. Blank texts are left out. */
function textsIn(given: unknown, name: string): string[] | undefined {
  if (isAbsent(given)) return undefined;
  const value = typeof given === 'string' && /^\s*\[/.test(given) ? decoded(given) : given;
  const items = [(isObject(value) && (value.parts ?? value.content)) || value].flat();
  const texts = items.map((item) =>
    isObject(item) ? valueAt(item, 'text | content | page_content | kwargs.page_content | context') : item,
  );
  if (!texts.every((text) => typeof text === 'string')) return value === given ? undefined : [textOf(given, name)];
  const filled = texts.filter((text) => textOf(text, name).trim());
  return filled.length > 0 ? filled : undefined;
}

/** Why a call failed, from a text, `true`, or an error object. A number is no error: it may be a measurement. */
export function errorOf(value: unknown): string | undefined {
  if (value === true) return 'error';
  const reason = isObject(value) ? valueAt(value, 'error.message | message | code | type | status | error') : value;
  if (isObject(value) && typeof reason === 'number') return String(reason);
  if (typeof reason !== 'string' || NO_ERROR.test(reason) || numberOf(reason) !== undefined) return undefined;
  return textOf(reason, 'error').trim();
}

/** The error that a status, such as `failed` or 503, stands for. */
export function failedStatus(status: unknown): string | undefined {
  const isFailure = (typeof status === 'string' || typeof status === 'number') && FAILED_STATUS.test(String(status));
  return isFailure ? `status ${status}` : undefined;
}

function expectationsOf(given: unknown, notes: FileNotes): Expectations | undefined {
  const value = decoded(given);
  if (!isObject(value)) return undefined;
  const entries = Object.entries(value).flatMap(([name, wanted]): [string, unknown][] => {
    if (isAbsent(wanted)) return [];
    if (name === 'json' && typeof wanted === 'boolean') return [[name, wanted]];
    const texts = [wanted].flat().map((text: unknown) => (typeof text === 'number' ? String(text) : text));
    if (LISTED_EXPECTATIONS.includes(name) && texts.every((text) => typeof text === 'string')) return [[name, texts]];
    const known = `${LISTED_EXPECTATIONS.join(', ')} take texts, and json takes true`;
    notes.count(`entries of "expect" that are not understood, and so not checked (${known})`, quoted([name]));
    return [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

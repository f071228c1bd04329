import type { Call } from '../../hierarchy/call.js';
import { toolCallsIn } from '../providers/parts.js';
import { expectationsOf } from './expectations.js';
import { decoded, isObject } from './literals.js';
import type { CallRole } from './names.js';
import { valueAt } from './paths.js';
import { isAbsent, numberOf, splitItems, textOf } from './values.js';

const NO_ERROR = /^\s*(|-|none|null|nan|n\/?a|false|no|ok|success|\{\}|\[\])\s*$/i;
const FAILED_STATUS = /^\s*(error|errored|failed|failure|timeout|timed.out|[45]\d\d)\s*$/i;
const ENDED_STATUS = /^\s*(expired|cancell?ed)\s*$/i;
const CUT = /length|max_?(output_?)?tokens|context_window/i;
const FILTERED = /filter|safety|recitation|refusal|block|prohibited|spii|guardrail/i;
const BROKEN = /error|malformed|time.?out|abort|cancel|interrupt/i;

/** What a row or a message says of its call. A field of another shape is left out. */
export function callOf(field: (role: CallRole) => unknown): Call | undefined {
  return definedFields({
    instructions: instructionsOf(field('instructions')),
    knowledge: knowledgeIn(field('knowledge')),
    toolCalls: toolCallsIn(field('tool_calls')),
    expect: expectationsOf(field('expect')),
  });
}

/** The fields that have a value, if any has. */
export function definedFields<Fields extends object>(fields: Fields): Fields | undefined {
  const defined = Object.entries(fields).filter(([, value]) => value !== undefined);
  return defined.length > 0 ? (Object.fromEntries(defined) as Fields) : undefined;
}

/** A system prompt: a text, or blocks of text, which are joined by line breaks. */
export function instructionsOf(value: unknown): string | undefined {
  return textsIn(value, 'instructions')?.join('\n') || undefined;
}

/** An empty list says that nothing was found, which is not the same as no knowledge being logged. */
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
  return texts.filter((text) => textOf(text, name).trim());
}

/** Why a call failed, from a text, `true`, or an error object. A number other than a status may be a measurement. */
export function errorOf(value: unknown): string | undefined {
  if (value === true) return 'error';
  const reason = isObject(value)
    ? valueAt(value, 'error.message | message | detail | code | type | status | error')
    : value;
  const code = numberOf(reason);
  if (code !== undefined) return isObject(value) || failedStatus(code) ? `error ${code}` : undefined;
  if (typeof reason !== 'string' || NO_ERROR.test(reason)) return undefined;
  return textOf(reason, 'error').trim();
}

/** The same for a field that can be nothing but an error, so that a code or an object of any shape is one too. */
export function anyErrorOf(value: unknown): string | undefined {
  const isGiven = typeof value === 'object' ? Object.values(value ?? {}).some(Boolean) : Boolean(numberOf(value));
  return errorOf(value) ?? (isGiven ? `error ${JSON.stringify(value)}` : undefined);
}

/** The error that a status, such as `failed` or 503, stands for. Beside a reply, `cancelled` may be the state of a booking. */
export function failedStatus(status: unknown, hasReply = false): string | undefined {
  if (typeof status !== 'string' && typeof status !== 'number') return undefined;
  return FAILED_STATUS.test(`${status}`) || (!hasReply && ENDED_STATUS.test(`${status}`))
    ? `status ${status}`
    : undefined;
}

/** What a provider's reason for ending a reply says of it. A reply that was stopped before its first word has failed. */
export function endingOf(reason: unknown, isBlank: boolean): Pick<Call, 'finish' | 'error'> | undefined {
  if (typeof reason !== 'string') return undefined;
  const finish = CUT.test(reason) ? 'cut' : FILTERED.test(reason) ? 'filtered' : undefined;
  const hasFailed = finish ? isBlank : BROKEN.test(reason);
  return definedFields({ finish, error: hasFailed ? `the reply was stopped (${reason})` : undefined } as const);
}

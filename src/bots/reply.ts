/** Reads a bot's answer as the readers would a logged one, so that every row that is written can be scored. */
import { InputError, messageOf } from '../errors.js';
import type { Call } from '../hierarchy/call.js';
import type { Fields } from '../hierarchy/levels.js';
import { anyErrorOf, failedStatus } from '../readers/fields/call-fields.js';
import { decoded, isObject, type Json } from '../readers/fields/literals.js';
import { CALL_ROLES, plainName, quoted, ROLES, withPlainNames } from '../readers/fields/names.js';
import { valueAt } from '../readers/fields/paths.js';
import { isAbsent } from '../readers/fields/values.js';
import { readCorpus } from '../readers/read.js';
import { jsonOf } from './bot.js';

export interface Reply {
  readonly response: string;
  readonly call: Call;
  readonly meta?: Fields<unknown>;
}

/** The fields that say something of the call, by the names that they have in a log. The others are metadata. */
const NAMES = {
  knowledge: ['knowledge', ...CALL_ROLES.knowledge],
  tool_calls: ['tool_calls', ...CALL_ROLES.tool_calls],
  error: ['error', ...CALL_ROLES.error],
  finish_reason: ['finish_reason', ...CALL_ROLES.finish_reason],
  usage: ['usage'],
};
const READ_NAMES = new Set(['response', ...Object.values(NAMES).flat()]);
const NAMES_OF_A_REPLY = ['reply', 'answer', 'text', ...ROLES.text, ...ROLES.response];

export const failure = (error: string): Reply => ({ response: '', call: { error } });

export async function replyOf(answer: unknown): Promise<Reply> {
  try {
    const fields = typeof answer === 'string' ? { response: answer } : answer;
    if (!isObject(fields)) throw new InputError('it is neither a text nor an object with "response"');
    return await read(JSON.parse(jsonOf(fields)) as Json);
  } catch (error) {
    return failure(
      `the bot's answer cannot be read: ${error instanceof InputError ? error.problem : messageOf(error)}`,
    );
  }
}

async function read({ response, meta: inner, ...fields }: Json): Promise<Reply> {
  const plain = withPlainNames(fields);
  const row = Object.fromEntries(Object.entries(NAMES).map(([role, all]) => [role, valueAt(plain, all.join(' | '))]));
  const error = anyErrorOf(row.error) ?? failedStatus(valueAt(fields, 'status | status_code'), Boolean(response));
  // Words under another name would pass every check unseen, as a turn that is only a call does.
  const isOnlyCalls = sizeOf(row.tool_calls) > 0 && !NAMES_OF_A_REPLY.some((name) => plain[name]);
  if (response == null && error === undefined && !isOnlyCalls)
    throw new InputError(
      `it has no "response" (found ${quoted(Object.keys(fields).filter((name) => fields[name] !== null))})`,
    );
  const [turn] = (await readCorpus([{ ...row, error, turn: 1, response: response ?? '' }])).turns;
  // The readers take a field of another shape for metadata, which would hide a call or a passage from every check.
  if (sizeOf(row.tool_calls) > (turn.call.toolCalls?.length ?? 0))
    throw new InputError('"tool_calls" has to be a list of {"name": ..., "arguments": ...}');
  if (sizeOf(row.knowledge) > 0 && !turn.call.knowledge)
    throw new InputError('"knowledge" has to be a text or a list of texts');
  const others = Object.entries({ ...turn.meta, ...(isObject(inner) && inner), ...fields });
  const meta = others.filter(([name]) => !READ_NAMES.has(plainName(name)));
  return { response: turn.response, call: turn.call, meta: Object.fromEntries(meta) };
}

function sizeOf(given: unknown): number {
  const value = decoded(given);
  return isAbsent(value) || value === '' ? 0 : [value].flat().length;
}

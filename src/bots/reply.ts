/** Reads a bot's answer as the readers would a logged one, so that every row that is written can be scored. */
import { InputError, messageOf } from '../errors.js';
import type { Call } from '../hierarchy/call.js';
import type { Fields } from '../hierarchy/levels.js';
import { decoded, isObject, type Json } from '../readers/fields/literals.js';
import { quoted } from '../readers/fields/names.js';
import { isAbsent } from '../readers/fields/values.js';
import { readCorpus } from '../readers/read.js';

export interface Reply {
  readonly response: string;
  readonly call: Call;
  readonly meta?: Fields<unknown>;
}

const READ_FIELDS = ['response', 'knowledge', 'tool_calls', 'error', 'finish_reason', 'usage'];

export const failure = (error: string): Reply => ({ response: '', call: { error } });

export async function replyOf(answer: unknown): Promise<Reply> {
  try {
    const fields = typeof answer === 'string' ? { response: answer } : answer;
    if (!isObject(fields)) throw new InputError('it is neither a text nor an object with "response"');
    const withError = fields.error instanceof Error ? { ...fields, error: String(fields.error) } : fields;
    return await read(JSON.parse(JSON.stringify(withError)) as Json);
  } catch (error) {
    return failure(
      `the bot's answer cannot be read: ${error instanceof InputError ? error.problem : messageOf(error)}`,
    );
  }
}

async function read(fields: Json): Promise<Reply> {
  const { response, knowledge, tool_calls: calls, error, meta: inner, ...others } = fields;
  if ((response ?? error) == null && !sizeOf(calls))
    throw new InputError(
      `it has no "response" (found ${quoted(Object.keys(fields).filter((name) => fields[name] !== null))})`,
    );
  const row = Object.fromEntries(READ_FIELDS.map((name) => [name, fields[name]]));
  const [turn] = (await readCorpus([{ ...row, turn: 1, response: response ?? '' }])).turns;
  // The readers take a field of another shape for metadata, which would hide a call or a failure from every check.
  if (sizeOf(calls) > (turn.call.toolCalls?.length ?? 0))
    throw new InputError('"tool_calls" has to be a list of {"name": ..., "arguments": ...}');
  if (sizeOf(knowledge) > 0 && !turn.call.knowledge)
    throw new InputError('"knowledge" has to be a text or a list of texts');
  const isUnread = turn.call.error === undefined && Boolean(error) && typeof error !== 'string' && sizeOf(error) > 0;
  const meta = Object.entries({ ...turn.meta, ...(isObject(inner) && inner), ...others });
  return {
    response: turn.response,
    call: isUnread ? { ...turn.call, error: `error ${JSON.stringify(error)}` } : turn.call,
    meta: Object.fromEntries(meta.filter(([name]) => !READ_FIELDS.includes(name))),
  };
}

function sizeOf(given: unknown): number {
  const value = decoded(given);
  return isAbsent(value) || value === '' ? 0 : [value].flat().length;
}

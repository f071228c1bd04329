import { InputError } from '../../errors.js';
import type { LocatedRecord } from '../containers/container.js';
import { parseMap } from '../fields/columns.js';
import { decoded, isObject, type Json, objectsIn } from '../fields/literals.js';
import { valueAt } from '../fields/paths.js';
import { usualSpeaker } from '../fields/speakers.js';
import type { LinkedRow } from '../joining/link.js';
import { replyIn } from '../providers/replies.js';
import { Streams } from '../providers/streams.js';
import { attempted, type Layout } from './layout.js';
import { RowReader } from './row-reader.js';

/** A record with none of these fields is no provider's object, and no chunk of one. */
const PROVIDER_FIELDS = new Set([
  ...['choices', 'candidates', 'object', 'type', 'promptFeedback', 'prompt_feedback', 'generations', 'message'],
  ...['done', 'custom_id', 'key', 'stopReason'],
]);
/** The fields of a provider's object that hold the reply or the request's settings, and are no metadata. */
const PAYLOAD = /^(choices|candidates|output|output_text|content|role|message|generations|kwargs|tools|text)$/;

/** A turn or a whole dialog per row: dialeval's own shapes, chat logs, providers' replies, and tables with any column names. */
export const rows: Layout = {
  name: 'rows',
  recognises: () => true,
  start(input) {
    const reader = new RowReader(input);
    const streams = new Streams();
    const isMapped = parseMap(input.options.map).has('response');
    const take = (record: LocatedRecord, number: number): LinkedRow[] =>
      reader.take({ ...record, fields: asRow(record.fields, isMapped) }, number);
    return {
      take(record, number) {
        if (!Object.keys(record.fields).some((name) => PROVIDER_FIELDS.has(name))) return reader.take(record, number);
        return !isMapped && streams.take(record, number) ? undefined : take(record, number);
      },
      *finish() {
        for (const whole of streams.finish(input.notes)) yield* attempted(whole, () => take(whole, whole.number));
        reader.finish();
      },
    };
  },
};

/** Whether a record is itself what a provider sent back. A message in a table of messages is not. */
export function isProviderReply(fields: Json): boolean {
  const isAnswered = usualSpeaker(objectsIn(fields.messages).at(-1)?.role) === 'agent';
  const isAnthropic = 'stop_reason' in fields || (fields.type === 'message' && 'model' in fields);
  if ('response' in fields || isAnswered || ('role' in fields && !isAnthropic)) return false;
  return replyIn(fields)?.body !== undefined;
}

function asRow(fields: Json, isResponseMapped: boolean): Json {
  // Ollama's `context` is a list of token numbers.
  if ('done' in fields && typeof valueAt(fields, 'context[0]') === 'number')
    return asRow({ ...fields, context: null }, isResponseMapped);
  const { result, ...rest } = fields;
  const id = fields.custom_id ?? fields.key;
  if (id !== undefined && !isResponseMapped) {
    const response = (fields.response ?? result) || undefined;
    // The requests of a batch are independent, which the turn's number says.
    if (replyIn(response) || (!response && isObject(decoded(fields.error))))
      return { turn: 1, ...rest, id, response: response ?? null, error: decoded(fields.error) };
    if (!('response' in fields) && [fields.body, fields.params, fields.request].map(decoded).some(isObject)) {
      throw new InputError(
        "this is a batch's input, which holds requests and no replies: score the batch's output, with this file as --contexts",
      );
    }
  }
  if (isResponseMapped || !isProviderReply(fields)) return fields;
  const own = Object.entries(fields).filter(
    ([name, value]) =>
      !PAYLOAD.test(name) && (name !== 'prompt' || typeof value === 'string') && !(name === 'id' && fields.lc),
  );
  return { session_id: valueAt(fields, 'conversation.id'), ...Object.fromEntries(own), response: fields };
}

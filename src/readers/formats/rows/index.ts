import { InputError } from '../../../errors.js';
import type { LoggedCall, Place } from '../../call.js';
import { decoded, isObject, type Json, objectsIn } from '../../fields/literals.js';
import { valueAt } from '../../fields/paths.js';
import { usualSpeaker } from '../../fields/speakers.js';
import { replyIn } from '../../providers/replies.js';
import { Streams } from '../../providers/streams.js';
import type { Format } from '../format.js';
import { RowAdapter } from './row-adapter.js';

/** A record with none of these fields is no provider's object, and no chunk of one. */
const PROVIDER_FIELDS = new Set([
  ...['choices', 'candidates', 'object', 'type', 'promptFeedback', 'prompt_feedback', 'generations', 'message'],
  ...['done', 'custom_id', 'key', 'stopReason', 'messageStart'],
]);
/** The fields of a provider's object that hold the reply or the request's settings, and are no metadata. */
const PAYLOAD = /^(choices|candidates|output|output_text|content|role|message|generations|kwargs|tools|text)$/;
const MULTIWOZ_ID = /^(p?mul|s?sng|woz)\d+(\.json)?$/i;

/** A turn or a whole dialog per row: dialeval's own shapes, chat logs, providers' replies, and tables with any column names. */
export const rows: Format = {
  name: 'rows',
  recordsIn(document) {
    if (document.object === 'list') return document.data;
    const names = Object.keys(document);
    if (names.length === 0 || !names.every((name) => MULTIWOZ_ID.test(name))) return undefined;
    return names.flatMap((dialog) => objectsIn(document[dialog]).map((row) => ({ dialog, ...row })));
  },
  recognises: () => true,
  start(file) {
    const adapter = new RowAdapter(file);
    const streams = new Streams();
    const isMapped = file.mapped.has('response');
    const take = (fields: Json, place: Place): LoggedCall[] => adapter.take(asRow(fields, isMapped), place);
    let hasProviders = false;
    return {
      take(fields, place) {
        for (const name in fields) hasProviders ||= PROVIDER_FIELDS.has(name);
        if (!hasProviders) return adapter.take(fields, place);
        return !isMapped && streams.take(file.cells ? asJson(fields) : fields, place) ? [] : take(fields, place);
      },
      *finish() {
        for (const { fields, place } of streams.finish()) yield { place, records: 1, read: () => take(fields, place) };
        adapter.finish();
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

/** A table's row with the values that its cells spell out. */
function asJson(cells: Json): Json {
  const filled = Object.entries(cells).filter(([, cell]) => cell !== '');
  return Object.fromEntries(
    filled.map(([name, cell]) => [
      name,
      /^(true|false)$/i.test(String(cell)) ? /^t/i.test(String(cell)) : decoded(cell),
    ]),
  );
}

function asRow(given: Json, isResponseMapped: boolean): Json {
  // Ollama's `context` is a list of token numbers.
  const fields =
    'done' in given && typeof valueAt(given, 'context[0]') === 'number' ? { ...given, context: null } : given;
  if (isResponseMapped) return fields;
  const { result, ...rest } = fields;
  const id = fields.custom_id ?? fields.key;
  if (id !== undefined) {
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
  if (!isProviderReply(fields)) return fields;
  const own = Object.entries(fields).filter(
    ([name, value]) =>
      !PAYLOAD.test(name) && (name !== 'prompt' || typeof value === 'string') && !(name === 'id' && fields.lc),
  );
  return { session_id: valueAt(fields, 'conversation.id'), ...Object.fromEntries(own), response: fields };
}

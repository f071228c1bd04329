import { mapTexts } from '../../../hierarchy/call.js';
import { NO_REPLY } from '../../call.js';
import { errorOf } from '../../fields/call-fields.js';
import { isObject, type Json, objectsIn } from '../../fields/literals.js';
import { type Numbers, scoresOf, secondsAsMilliseconds, tokenCounts } from '../../fields/measures.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { nameOf } from '../../fields/values.js';
import type { Exchange } from '../exchange.js';
import { exchanges } from './log.js';

/** Inspect's letters for correct, partly correct, incorrect and no answer. */
const GRADES = new Map<unknown, number>(Object.entries({ C: 1, P: 0.5, I: 0, N: 0 }));

/** The samples of an Inspect log. The model's own messages are scored, and not the examples in its input. */
export const inspect = exchanges(
  {
    name: 'inspect',
    recordsIn: (document) => valueAt(document.eval, 'task') !== undefined && (document.samples ?? []),
    recognises: (fields) => hasNames(fields, 'id', 'epoch', 'input', 'target', 'messages'),
  },
  (sample, log, document) => {
    const at = (path: string): unknown => valueAt(sample, path, document);
    const attachments = new Map(Object.entries(isObject(sample.attachments) ? sample.attachments : {}));
    const attached = (text: string): string =>
      (text.startsWith('attachment://') && nameOf(attachments.get(text.slice('attachment://'.length)))) || text;
    const messages = mapTexts(objectsIn(sample.messages), attached);
    const [system, task] = [at('$.eval.model | output.model'), at('$.eval.task')].map(nameOf);
    const id = `${nameOf(sample.id)}${sample.epoch === 1 ? '' : `#${nameOf(sample.epoch)}`}`;
    const meta = { ...(isObject(sample.metadata) && sample.metadata), task, epoch: sample.epoch };
    const turns = turnsOf(messages).map(({ sent, response }, count): Exchange => {
      const dialog = task ? `${task}/${id}` : id;
      return {
        system,
        id,
        dialog,
        turn: count + 1,
        sent: log.sent(messages.length > 0 ? sent : sample.input),
        response,
        meta,
      };
    });
    const last = turns[turns.length - 1];
    const usage = valueAt(sample.model_usage, system ?? '') ?? at('output.usage');
    last.references = [sample.target].flat().filter((text): text is string => typeof text === 'string' && text !== '');
    // After the model's last reply, a sample's error is that of its scorer.
    const hasAnswered =
      valueAt(last.response, '[-1].role') === 'assistant' && !valueAt(last.response, '[-1].tool_calls[0]');
    last.error = hasAnswered ? undefined : (errorOf(sample.error) ?? (last.response ? undefined : NO_REPLY));
    last.finishReason = last.response && at('output.choices[0].stop_reason');
    const [latency_ms, cost] = [secondsAsMilliseconds(sample.total_time), valueAt(usage, 'total_cost')];
    last.meta = { ...meta, latency_ms, cost, ...tokenCounts(usage), ...scoresIn(sample.scores) };
    return turns;
  },
);

/** What the model did after each of the user's messages, with all that came before. The last may have no response. */
function turnsOf(messages: Json[]): { sent: Json[]; response?: Json[] }[] {
  const isMarked = messages.some(({ source }) => source === 'generate');
  const isOwn = ({ role, source }: Json): boolean =>
    role === 'assistant' && (isMarked ? source === 'generate' : source !== 'input');
  const turns: { sent: Json[]; response: Json[] }[] = [];
  let response: Json[] | undefined;
  messages.forEach((message, place) => {
    if (message.role === 'user') response = undefined;
    else if (!response && isOwn(message)) turns.push({ sent: messages.slice(0, place), response: (response = []) });
    response?.push(message);
  });
  return response ? turns : [...turns, { sent: messages }];
}

/** A scorer gives one value, or several by name. */
function scoresIn(scores: unknown): Numbers {
  const entries = Object.entries(isObject(scores) ? scores : {}).flatMap(([scorer, score]): [string, unknown][] => {
    const value = valueAt(score, 'value');
    return isObject(value)
      ? Object.entries(value).map(([name, each]) => [`${scorer}_${name}`, each])
      : [[scorer, value]];
  });
  return scoresOf(entries.map(([name, value]) => [name, GRADES.get(value) ?? value]));
}

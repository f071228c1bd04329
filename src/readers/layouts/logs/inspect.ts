import { mapTexts } from '../../../hierarchy/call.js';
import { isObject, type Json, objectsIn } from '../../fields/literals.js';
import { type Numbers, scoresOf, secondsAsMilliseconds, tokenCounts } from '../../fields/measures.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { nameOf } from '../../fields/values.js';
import { type OwnRow, translated } from './log-reader.js';

/** Inspect's letters for correct, partly correct, incorrect and no answer. */
const GRADES = new Map<unknown, number>(Object.entries({ C: 1, P: 0.5, I: 0, N: 0 }));

/** The samples of an Inspect log. The model's own messages are scored, and not the examples in its input. */
export const inspect = translated(
  'inspect',
  (fields) => hasNames(fields, 'id', 'epoch', 'input', 'target', 'messages'),
  (sample, _, log) => {
    const at = (path: string): unknown => valueAt(sample, path, log);
    const attachments = new Map(Object.entries(isObject(sample.attachments) ? sample.attachments : {}));
    const attached = (text: string): string =>
      (text.startsWith('attachment://') && nameOf(attachments.get(text.slice('attachment://'.length)))) || text;
    const messages = mapTexts(objectsIn(sample.messages), attached);
    const [system, task] = [at('$.eval.model | output.model'), nameOf(at('$.eval.task'))];
    const id = `${nameOf(sample.id)}${sample.epoch === 1 ? '' : `#${nameOf(sample.epoch)}`}`;
    const shared = { ...(isObject(sample.metadata) && sample.metadata), task, epoch: sample.epoch };
    const rows = exchangesOf(messages).map((exchange, place): OwnRow => ({
      ...exchange,
      system,
      id,
      dialog: task ? `${task}/${id}` : id,
      turn: place + 1,
      meta: shared,
    }));
    const last = rows[rows.length - 1];
    if (messages.length === 0) last.request = sample.input;
    last.reference = [sample.target].flat().filter(Boolean);
    last.error = sample.error ?? (last.response ? undefined : 'the sample ended with no reply');
    const usage = valueAt(sample.model_usage, nameOf(system) ?? '') ?? at('output.usage');
    const latency_ms = secondsAsMilliseconds(sample.total_time);
    last.meta = {
      ...shared,
      latency_ms,
      cost: valueAt(usage, 'total_cost'),
      ...tokenCounts(usage),
      ...scoresIn(sample.scores),
    };
    return rows;
  },
);

/** What the model did after each of the user's messages, with all that came before. The last may have no response. */
function exchangesOf(messages: readonly Json[]): OwnRow[] {
  const isMarked = messages.some(({ source }) => source === 'generate');
  const isOwn = ({ role, source }: Json): boolean =>
    role === 'assistant' && (isMarked ? source === 'generate' : source !== 'input');
  const exchanges: OwnRow[] = [];
  let response: Json[] | undefined;
  messages.forEach((message, place) => {
    if (message.role === 'user') response = undefined;
    else if (!response && isOwn(message))
      exchanges.push({ request: messages.slice(0, place), response: (response = []) });
    response?.push(message);
  });
  return response ? exchanges : [...exchanges, { request: messages }];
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

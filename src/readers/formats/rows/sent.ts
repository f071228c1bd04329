import { InputError } from '../../../errors.js';
import { knowledgeIn } from '../../fields/call-fields.js';
import type { Columns } from '../../fields/columns.js';
import { isObject, type Json } from '../../fields/literals.js';
import { plainName, quoted } from '../../fields/names.js';
import { isAbsent, wrongType } from '../../fields/values.js';
import type { InputFile } from '../../input-file.js';
import { type Exchange, type Sent, sentIn } from '../exchange.js';

/** Gives an exchange what came before its response: the row's context, its question or request, or both. */
export function readSent(exchange: Exchange, fields: Json, { of }: Columns, file: InputFile): void {
  const { mapped, messages, notes } = file;
  const [context = '', column] = [of.context, mapped.has('context') && !mapped.has('request') ? undefined : of.request];
  const items = of.context === undefined ? undefined : file.values.list(fields[context], context);
  const asked = column === undefined || isAbsent(fields[column]) ? undefined : requestOf(fields[column], column, file);
  const question = asked?.messages.at(-1)?.text.trim();
  if (column === undefined || !asked || question === undefined) {
    exchange.sent = items ? messages.context(items, context) : asked;
    return;
  }
  const isCertain = isRequest(column, file);
  const useQuestion = (sent: Sent): void => {
    if (!isCertain) notes.once(`${quoted([column])} is read as what the partner said (--map request= ignores it)`);
    exchange.sent = sent;
  };
  if (!items?.some((item) => item !== '')) return useQuestion(asked);

  const isPrompt = plainName(context) === 'prompt';
  const asContext = (): Sent => messages.context(items, context);
  const last = typeof items.at(-1) === 'string' ? (items.at(-1) as string).trim() : undefined;
  // A prompt may be a template around the question, and a model's input one around the context.
  const isRepeated = isPrompt ? last?.includes(question) : /^inputs?$/i.test(column) && last && question.includes(last);
  if (!mapped.has('request') && (isRepeated || last === question)) return void (exchange.sent = asContext());
  const hasSpeakers = items.some(
    (item) => Array.isArray(item) || (isObject(item) && (item.role ?? item.from ?? item.speaker)),
  );
  if (
    plainName(context) === 'context' &&
    !mapped.has('context') &&
    !hasSpeakers &&
    plainName(of.knowledge ?? '') !== 'knowledge'
  ) {
    notes.once(
      `beside ${quoted([column])}, ${quoted([context])} is read as passages: if it is the dialog so far, use --map context=${context} --map request=${column}`,
    );
    if (of.knowledge === undefined) exchange.knowledge = knowledgeIn(fields[context]);
    exchange.meta = { context: fields[context], ...exchange.meta };
    return useQuestion(asked);
  }

  const history = isPrompt && !mapped.has('request') ? asContext() : messages.context(items, context, 'agent');
  const before = history.messages.at(-1);
  if (!mapped.has('request') && (asked.isChat || before?.speaker === 'partner')) {
    const text = before?.text.trim() ?? '';
    if (asked.isChat || text.includes(question) || question.includes(text)) return void (exchange.sent = asContext());
    const other = isPrompt
      ? `--map instructions=${context} if that is the system prompt`
      : `--map request=${column} if both were said`;
    throw new InputError(
      `${quoted([context, column], ' and ')} could each be what the partner said last: use --map request= to read only ${quoted([context])}, or ${other}`,
    );
  }
  useQuestion({
    ...asked,
    messages: [...history.messages, ...asked.messages],
    instructions: history.instructions ?? asked.instructions,
  });
}

/** A column that is only named like a request may hold anything, and is then metadata alone. */
function isRequest(column: string, { mapped }: InputFile): boolean {
  return mapped.has('request') || column === 'request';
}

function requestOf(given: unknown, column: string, file: InputFile): Sent | undefined {
  try {
    const sent = sentIn(given, column, file);
    if (sent || typeof given === 'string' || (Array.isArray(given) && given.length === 0)) return sent;
  } catch (error) {
    if (isRequest(column, file) || !(error instanceof InputError) || error.problem.includes('limit of')) throw error;
    file.notes.count(
      `rows whose ${quoted([column])} could not be read as messages, and is only metadata`,
      error.problem,
    );
  }
  if (file.mapped.has('request')) throw wrongType(column, 'text, messages or a request', given);
  if (column === 'request')
    file.notes.count('rows whose "request" holds no messages (--map request= takes the path to them)');
  return undefined;
}

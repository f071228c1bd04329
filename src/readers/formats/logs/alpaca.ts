import { knowledgeIn } from '../../fields/call-fields.js';
import { ALL_ROLES, withPlainNames } from '../../fields/names.js';
import { nameOf } from '../../fields/values.js';
import { type Format, hasAny } from '../format.js';
import { RowAdapter } from '../rows/row-adapter.js';

/** Beside one of these, `instruction` is more likely a system prompt. */
const OTHER_PROMPTS = ['messages', 'conversations', 'prompt', 'question', 'query', 'user_input', 'request'];
const ROLES = ALL_ROLES.filter((role) => !['request', 'messages', 'speaker', 'text'].includes(role));

/** Alpaca's rows and AlpacaEval's outputs. The partner says `instruction`, then `input`; `generator` names the system. */
export const alpaca: Format = {
  name: 'alpaca',
  // Dolly's rows have a `category`, and a passage as their `context`. Any other `context` is what the partner said.
  recognises: (first, { mapped }) =>
    typeof first.instruction === 'string' &&
    !mapped.has('context') &&
    !mapped.has('request') &&
    !hasAny(first, OTHER_PROMPTS) &&
    (!hasAny(first, ['context']) || hasAny(first, ['category'])),
  start(file) {
    const rows = new RowAdapter(file, { context: ['history'] }, ROLES);
    return {
      take(fields, place) {
        const { instruction, input, history, context, generator } = withPlainNames(fields);
        const text = [instruction, input].filter((part) => part && typeof part === 'string').join('\n');
        const { messages } = file.messages.context(file.values.list(history, 'history') ?? [], 'history', 'agent');
        const exchange = rows.exchange(fields);
        exchange.sent = { messages: [...messages, { speaker: 'partner', text }] };
        exchange.knowledge ??= knowledgeIn(context || undefined);
        const calls = rows.turn(exchange, fields, place, rows.columns(fields), true);
        if (!file.mapped.has('system')) for (const call of calls) call.system ??= nameOf(generator);
        return calls;
      },
      finish: () => rows.finish(),
    };
  },
};

import { parseMap } from '../../fields/columns.js';
import { decoded } from '../../fields/literals.js';
import { ROLES } from '../../fields/names.js';
import { valueAt } from '../../fields/paths.js';
import { messagesIn } from '../../providers/message-forms.js';
import { hasAll, hasAny, type Layout } from '../layout.js';
import { RowReader } from '../row-reader.js';

const RESPONSE_NAMES = ['response', ...ROLES.response];
const REFERENCE_NAMES = ['reference', 'ground_truths', 'expected_answer', 'reference_answer', ...ROLES.reference];

/**
 * Ragas' tables, and others with a question and an `answer`. That is the reply where the gold text has another column or
 * Ragas' `contexts` are there, and it is the gold text beside `generated_answer`.
 */
export const ragas: Layout = {
  name: 'ragas',
  recognises(first, { options }) {
    const mapped = parseMap(options.map);
    if (mapped.has('response') || mapped.has('messages') || hasAny(first, ['messages', 'conversations'])) return false;
    if (messagesIn(decoded(first.user_input))) return !first.response;
    if (!hasAll(first, 'answer') || !hasAny(first, ['question', 'query', 'user_input'])) return false;
    if (hasAny(first, ['generated_answer', 'predicted_answer']))
      return !hasAny(first, ['response', ...REFERENCE_NAMES]);
    // Any other name for a reply could make `answer` the gold text.
    const hasRival = Object.keys(first).some(
      (name) =>
        /^(\w+_)?(answer|reply|response|output)$/.test(name) && name !== 'answer' && !REFERENCE_NAMES.includes(name),
    );
    return (
      !hasRival &&
      !hasAny(first, RESPONSE_NAMES) &&
      hasAny(first, ['contexts', 'retrieved_contexts', ...REFERENCE_NAMES])
    );
  },
  start(input) {
    const chats = new RowReader(input);
    const withAnswer = new RowReader(input, { response: ['answer'], reference: REFERENCE_NAMES });
    const withGoldAnswer = new RowReader(input, { reference: ['answer'] });
    return {
      take(record, number) {
        const { user_input, reference, ...rest } = record.fields;
        const messages = decoded(user_input);
        if (Array.isArray(messages)) {
          // The reference of a whole dialog is its goal, and no reply.
          const fields = { ...rest, response: valueAt(rest, 'response') || undefined, messages, goal: reference };
          if (!fields.response) delete fields.response;
          return chats.take({ ...record, fields }, number);
        }
        const isGold = chats.columns(record.fields).of.response !== undefined;
        input.notes.once(`"answer" is read as the ${isGold ? 'reference' : 'response'}`);
        return (isGold ? withGoldAnswer : withAnswer).take(record, number);
      },
    };
  },
};

import { decoded } from '../../fields/literals.js';
import { ROLES } from '../../fields/names.js';
import { messagesIn } from '../../providers/message-forms.js';
import { type Format, hasAll, hasAny } from '../format.js';
import { RowAdapter } from '../rows/row-adapter.js';

const RESPONSE_NAMES = ['response', ...ROLES.response];
const REFERENCE_NAMES = ['reference', 'ground_truths', 'expected_answer', 'reference_answer', ...ROLES.reference];
/** Any other name for a reply could make `answer` the gold text. */
const RIVAL = /^(\w+_answer|(\w+_)?(reply|response|output))$/;

/**
 * Ragas' tables, and others with a question and an `answer`. That is the reply where the gold text has another column or
 * Ragas' `contexts` are there, and it is the gold text beside `generated_answer`.
 */
export const ragas: Format = {
  name: 'ragas',
  recognises(first, { mapped }) {
    if (mapped.has('response') || mapped.has('messages') || hasAny(first, ['messages', 'conversations'])) return false;
    if (messagesIn(decoded(first.user_input))) return !first.response;
    if (!hasAll(first, 'answer') || !hasAny(first, ['question', 'query', 'user_input'])) return false;
    if (hasAny(first, ['generated_answer', 'predicted_answer']))
      return !hasAny(first, ['response', ...REFERENCE_NAMES]);
    const hasRival = Object.keys(first).some((name) => RIVAL.test(name) && !REFERENCE_NAMES.includes(name));
    return (
      !hasRival &&
      !hasAny(first, RESPONSE_NAMES) &&
      hasAny(first, ['contexts', 'retrieved_contexts', ...REFERENCE_NAMES])
    );
  },
  start(file) {
    const chats = new RowAdapter(file);
    const withAnswer = new RowAdapter(file, { response: ['answer'], reference: REFERENCE_NAMES });
    const withGoldAnswer = new RowAdapter(file, { reference: ['answer'] });
    return {
      take(fields, place) {
        const { user_input, reference, response, ...rest } = fields;
        const messages = decoded(user_input);
        // The reference of a whole dialog is its goal, and no reply.
        if (Array.isArray(messages))
          return chats.take({ ...rest, ...(response ? { response } : {}), messages, goal: reference }, place);
        const isGold = chats.columns(fields).of.response !== undefined;
        file.notes.once(`"answer" is read as the ${isGold ? 'reference' : 'response'}`);
        return (isGold ? withGoldAnswer : withAnswer).take(fields, place);
      },
    };
  },
};

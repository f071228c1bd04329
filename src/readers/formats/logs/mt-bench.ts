import { InputError } from '../../../errors.js';
import type { Message } from '../../../hierarchy/rows.js';
import { decoded, objectsIn } from '../../fields/literals.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { nameOf, textOf } from '../../fields/values.js';
import { exchanges } from './log.js';

/** MT-Bench's and Arena-Hard's answers. They hold only the replies; the questions are in a file of their own. */
export const mtBench = exchanges(
  {
    name: 'mt-bench',
    recognises: (fields) =>
      valueAt(fields, 'choices[0].turns') !== undefined ||
      (hasNames(fields, 'question_id', 'turns', 'category') &&
        !hasNames(fields, 'response') &&
        !valueAt(fields, 'turns[0].role')),
  },
  (fields, log) => {
    if (!fields.choices)
      throw new InputError(
        '"turns" holds MT-Bench\'s questions, and no replies: score the answers, with this file as --contexts',
      );
    const [id, system] = [valueAt(fields, 'question_id | id'), valueAt(fields, 'model_id | model')].map(nameOf);
    const meta = log.meta(fields, /^(choices|modelid|model)$/);
    return objectsIn(fields.choices).flatMap(({ turns }, choice) => {
      const replies = [decoded(turns)]
        .flat()
        .map((turn) => textOf(typeof turn === 'string' ? turn : valueAt(turn, 'content'), 'turns'));
      const dialog = choice === 0 ? id : `${id}#${choice + 1}`;
      return replies.map((response, count) => {
        const messages = replies.slice(0, count).map((text): Message => ({ speaker: 'agent', text }));
        return { id, system, meta, dialog, turn: count + 1, sent: { messages }, response };
      });
    });
  },
);

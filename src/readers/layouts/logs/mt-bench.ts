import { InputError } from '../../../errors.js';
import { decoded, objectsIn } from '../../fields/literals.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { nameOf } from '../../fields/values.js';
import { translated } from './log-reader.js';

const READ = /^(choices|modelid|model)$/;

/** MT-Bench's and Arena-Hard's answers. They hold only the replies; the questions are in a file of their own. */
export const mtBench = translated(
  'mt-bench',
  (fields) =>
    valueAt(fields, 'choices[0].turns') !== undefined ||
    (hasNames(fields, 'question_id', 'turns', 'category') &&
      !hasNames(fields, 'response') &&
      !valueAt(fields, 'turns[0].role')),
  (fields, reader) => {
    if (!fields.choices) {
      throw new InputError(
        '"turns" holds MT-Bench\'s questions, and no replies: score the answers, with this file as --contexts',
      );
    }
    const id = nameOf(valueAt(fields, 'question_id | id'));
    const shared = { id, system: valueAt(fields, 'model_id | model'), meta: reader.meta(fields, READ) };
    return objectsIn(fields.choices).flatMap(({ turns }, choice) => {
      const replies = [decoded(turns)]
        .flat()
        .map((turn) => (typeof turn === 'string' ? turn : valueAt(turn, 'content')));
      return replies.map((response, place) => ({
        ...shared,
        dialog: choice === 0 ? id : `${id}#${choice + 1}`,
        turn: place + 1,
        context: replies.slice(0, place).map((content) => ({ role: 'assistant', content: content ?? '' })),
        response,
      }));
    });
  },
);

import { textOf } from '../values.js';
import type { Layout } from './layout.js';

/** One response per line. References, contexts and ratings come in files of their own. */
export const parallelText: Layout = {
  name: 'parallel',
  recognises: (_, { format }) => format === 'text',
  start({ notes }) {
    notes.once('read as plain text, one response per line');
    return { take: ({ line, fields }) => ({ line, response: textOf(fields.text, 'response') }) };
  },
};

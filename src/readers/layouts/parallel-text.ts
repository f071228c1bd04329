import { stemOf } from '../io/files.js';
import { textOf } from '../fields/values.js';
import type { Layout } from './layout.js';

const NOT_RESPONSES = /(^|[^a-z])(ref|reference|gold|target|tgt|ctx|context|src|score|rating)s?($|[^a-z])/i;

/** One response per line. References, contexts and ratings come in files of their own. */
export const parallelText: Layout = {
  name: 'parallel',
  recognises: (_, { format }) => format === 'text',
  start({ path, notes }) {
    if (NOT_RESPONSES.test(stemOf(path))) {
      notes.once('scored as responses, despite its name: see --references, --contexts and --ratings');
    }
    notes.once('read as plain text, one response per line');
    return {
      take({ line, fields }) {
        const response = textOf(fields.text, 'response');
        if (response.includes('__eou__'))
          notes.count('lines with __eou__ (if they are dialogs, use --input-format dailydialog)');
        return { line, response };
      },
    };
  },
};

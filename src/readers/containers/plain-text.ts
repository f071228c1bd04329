import { InputError } from '../../errors.js';
import { linesOf } from '../io/text.js';
import type { TextContainer } from './container.js';

/** Any file would pass for plain text, so only names that decoders give their output do. */
const EXTENSION = /^(|txt|text|hyp|hyps|out|output|pred|preds|gen|ref|refs|src|tgt|tok|detok|en|\d+)$/;

/** One text per line, as the field `text`. Blank lines count, since other files are matched with it line by line. */
export const plainText: TextContainer = {
  name: 'text',
  cells: true,
  recognises: (head, { file }) => EXTENSION.test(file.extension) && !head.includes('\0'),
  async *read(text, { file }) {
    const sample = text.head.split('\n', 20).filter(Boolean);
    if (sample.length > 1 && sample.every((line) => /\S\t+\S/.test(line))) {
      const problem =
        'every line has a tab, like a table with no header: add a first line such as "id", a tab, "response"';
      throw new InputError(problem, { file: file.path, line: 1 });
    }
    for await (const { first, lines } of linesOf(text, file.path)) {
      yield lines.map((line, offset) => ({ line: first + offset, fields: { text: line } }));
    }
  },
};

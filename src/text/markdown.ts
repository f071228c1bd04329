import type MarkdownIt from 'markdown-it';
import type { Token } from 'markdown-it';
import { loadDependency } from '../package.js';

/** A paragraph, a list item, a table row, a heading or a block of code, without its marks. */
export interface Block {
  readonly text: string;
  readonly kind: 'prose' | 'heading' | 'code';
}

let parser: InstanceType<typeof MarkdownIt> | undefined;

function newParser(): InstanceType<typeof MarkdownIt> {
  // Indented text is seldom meant as code in a chat or a retrieved passage.
  const made = new (loadDependency<typeof MarkdownIt>('markdown-it'))().disable(['code', 'lheading', 'reference']);
  // A star between two numbers multiplies them. As emphasis, it would make one number of them.
  made.inline.ruler.before('emphasis', 'times', (state, isSilent) => {
    const [before, sign] = [
      state.src.charAt(state.pos - 1),
      /^\*{1,2}(?=[\d($€£])/.exec(state.src.slice(state.pos, state.pos + 3)),
    ];
    if (!sign || !/[\d)]/.test(before)) return false;
    if (!isSilent) state.pending += sign[0];
    state.pos += sign[0].length;
    return true;
  });
  return made;
}

/** The blocks of a text that may be Markdown. A table row names its columns, as in "Plan: Basic, Price: $5". */
export function blocksOf(text: string): Block[] {
  parser ??= newParser();
  const blocks: Block[] = [];
  let columns: string[] = [];
  let cells: string[] = [];
  parser.parse(text, {}).forEach((token, place, tokens) => {
    const opening = tokens[place - 1]?.type;
    if (token.type === 'fence') blocks.push({ text: token.content, kind: 'code' });
    else if (token.type === 'table_open') columns = [];
    else if (token.type === 'tr_close') {
      const named = cells.flatMap((cell, column) => (cell ? [columns[column], cell].filter(Boolean).join(': ') : []));
      blocks.push(
        cells.length ? { text: named.join(', '), kind: 'prose' } : { text: columns.join(', '), kind: 'heading' },
      );
      cells = [];
    } else if (token.type !== 'inline') return;
    else if (opening === 'th_open') columns.push(plainText(token));
    else if (opening === 'td_open') cells.push(plainText(token));
    else blocks.push({ text: plainText(token), kind: opening === 'heading_open' ? 'heading' : 'prose' });
  });
  return blocks;
}

function plainText({ children }: Token): string {
  return (children ?? []).map(({ type, content }) => (type.endsWith('break') ? '\n' : content)).join('');
}

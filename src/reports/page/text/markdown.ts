/** Reads Markdown into a tree of a few harmless elements. Links, images and HTML are not read, and so stay text. */
import MarkdownIt, { type Token } from 'markdown-it';

/** Also left out are the rules that would swallow characters of a text that was not meant as Markdown. */
const parser = new MarkdownIt().disable([
  'link',
  'image',
  'autolink',
  'reference',
  'entity',
  'escape',
  'code',
  'lheading',
]);

export interface Branch {
  tag: string;
  /** The first number of a numbered list. */
  start?: number;
  children: (Branch | Leaf)[];
}

/** A stretch of `Parsed.plain`. */
export interface Leaf {
  from: number;
  to: number;
}

export interface Parsed {
  /** The text as it is read, without its markup. */
  plain: string;
  children: Branch['children'];
}

export const asTyped = (text: string): Parsed => ({
  plain: text,
  children: [{ tag: 'p', children: [{ from: 0, to: text.length }] }],
});

export function parseMarkdown(text: string): Parsed {
  const open: Branch[] = [{ tag: '', children: [] }];
  let plain = '';
  const leafOf = (content: string): Leaf => ({ from: plain.length, to: (plain += content).length });

  function read(token: Token): void {
    const { type, tag, nesting, content } = token;
    const { children } = open.at(-1)!;
    if (nesting > 0) {
      const branch = { tag, start: Number(token.attrGet('start') ?? 1), children: [] };
      children.push(branch);
      open.push(branch);
    } else if (nesting < 0) open.pop();
    else if (type === 'inline') token.children?.forEach(read);
    else if (type === 'text') children.push(leafOf(content));
    else if (tag === 'br') children.push(leafOf('\n'));
    else children.push({ tag: type === 'fence' ? 'pre' : tag, children: content ? [leafOf(content)] : [] });
    if (token.block && !plain.endsWith('\n')) plain += '\n';
  }
  parser.parse(text, {}).forEach(read);
  return { plain, children: open[0].children };
}

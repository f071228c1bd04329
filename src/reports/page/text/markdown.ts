/**
 * Reads Markdown into a tree of a few harmless elements. Links, images and HTML are not read, and so stay text. Nothing
 * that could be a digit, a sign or a word of the text is taken for markup.
 */
import MarkdownIt, { type StateInline, type Token } from 'markdown-it';

/** The characters that rendering may take away. */
export const MARKUP = /[*~`#|]/g;
/** What may stand before and after the marks that open emphasis, and before and after those that close it. */
const OPENS = /^[\s([{"'“‘«„¿¡—–*~]?\0[^\s)\]}.,/\\]/u;
const CLOSES = /^[^\s([{/\\]\0[\s)\]}"'”’».,:;!?…—–*~。，：]?$/u;
/** After a single `#`, anything but a capital may be a comment or a count, as in `# of items`. */
const TITLE = /^[*`]*[\p{Lu}\p{Lo}\p{Extended_Pictographic}]/u;

/** Also left out are the rules that would swallow characters, such as the `>` of `> 5`, or a traceback's indentation. */
const parser = new MarkdownIt().disable([
  ...['link', 'image', 'autolink', 'reference'],
  ...['entity', 'escape', 'code', 'lheading', 'blockquote', 'hr', 'newline'],
]);
parser.inline.ruler.before('backticks', 'signs', keepSigns);

/** Keeps as text the marks that are more likely signs, as in `5*12`, `__init__` and `COUNT(*)`. */
function keepSigns(state: StateInline, isSilent: boolean): boolean {
  const { src, pos } = state;
  const mark = src[pos];
  if (!'*~_`'.includes(mark)) return false;
  let end = pos;
  while (src[end] === mark) end++;
  const around = `${src.charAt(pos - 1)}\0${src.charAt(end)}`;
  const isMarkup =
    mark === '`' ? !/^[\p{Ll}\p{Lu}\p{N}]/u.test(around) : mark !== '_' && (OPENS.test(around) || CLOSES.test(around));
  if (isMarkup) return false;
  if (!isSilent) state.pending += src.slice(pos, end);
  state.pos = end;
  return true;
}

export interface Branch {
  tag: string;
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

/** A text that would lose anything but markup, as a table's row with too many cells would, stays as it was typed. */
export function parseMarkdown(text: string): Parsed {
  const open: Branch[] = [{ tag: '', children: [] }];
  const lines = text.split(/\r\n?|\n/);
  let plain = '';
  const leafOf = (content: string): Leaf => ({ from: plain.length, to: (plain += content).length });

  function read(token: Token, place: number, siblings: Token[]): void {
    const { type, tag, nesting, content, info, markup, map } = token;
    const { children } = open.at(-1)!;
    if (nesting > 0) {
      const branch: Branch = { tag, children: [] };
      children.push(branch);
      open.push(branch);
      // An item keeps its own number or sign, where a browser would count on from the first.
      if (tag === 'li') branch.children.push({ tag: 'span', children: [leafOf(info + markup)] });
      if (tag === 'h1' && !TITLE.test(siblings[place + 1].content)) branch.children.push(leafOf('# '));
      // The line below a table's header is all markup.
      if (tag === 'table') lines[map![0] + 1] = '';
    } else if (nesting < 0) open.pop();
    else if (type === 'inline') token.children?.forEach(read);
    else if (type === 'text') children.push(leafOf(content));
    else {
      if (info.trim()) children.push({ tag: 'small', children: [leafOf(`${info.trim()}\n`)] });
      children.push({ tag: type === 'fence' ? 'pre' : tag, children: [leafOf(content)] });
    }
    if (token.block && !plain.endsWith('\n')) plain += '\n';
  }
  parser.parse(text, {}).forEach(read);
  const [typed, shown] = [lines.join(''), plain].map((each) => each.replace(MARKUP, '').replace(/\s/g, ''));
  return typed === shown && plain.trim() ? { plain, children: open[0].children } : asTyped(text);
}

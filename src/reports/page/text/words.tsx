import { type ComponentChildren, createContext, h, type VNode } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import { useDetail, usePage } from '../page.js';
import { Wide } from '../table.js';
import { quoteMarks, quotesIn } from './evidence.js';
import { asTyped, type Branch, type Leaf, parseMarkdown } from './markdown.js';
import { changeMarks, finderOf, type Mark, searchMarks } from './marks.js';

/** The phrase to mark in every text below. */
export const Search = createContext('');

const MARK_TAGS = { match: 'mark', cited: 'u', removed: 'del', added: 'ins' };
/** The blocks whose layout turns with their text. Each line of a paragraph takes its own direction from the style. */
const DIRECTED = ['ul', 'ol', 'table'];

export interface WordsProps {
  text: string;
  /** Set for what is never Markdown. */
  isLiteral?: boolean;
  /** What the metrics found. The sentences that they quote are marked. */
  evidence?: readonly string[];
  /** The reply that this one is set against. The words that differ are marked. */
  older?: string;
  newer?: string;
}

/** A user's text. It only ever becomes text nodes, so nothing in it can load or run. */
export function Words({ text, isLiteral, evidence = [], older, newer }: WordsProps): VNode {
  const search = useContext(Search);
  const parse = usePage().state.typed || isLiteral ? asTyped : parseMarkdown;
  const content = useMemo(() => {
    const { plain, children } = parse(text);
    const marks = [
      ...searchMarks(plain, search),
      ...evidence.flatMap(quotesIn).flatMap((quote) => quoteMarks(plain, quote)),
      ...(older === undefined ? [] : changeMarks(parse(older).plain, plain, 'added')),
      ...(newer === undefined ? [] : changeMarks(plain, parse(newer).plain, 'removed')),
    ];
    const draw = (node: Branch | Leaf): ComponentChildren =>
      'tag' in node ? elementOf(node, node.children.map(draw)) : marked(plain, node, marks);
    return children.map(draw);
  }, [text, parse, search, evidence.join(), older, newer]);
  return text.trim() ? (
    <div class={isLiteral ? 'words literal' : 'words'}>{content}</div>
  ) : (
    <p class="faint">(blank)</p>
  );
}

interface SaidProps extends WordsProps {
  kind: 'context' | 'reply' | 'reference' | 'finding';
  label: string;
  children?: ComponentChildren;
}

export function Said({ kind, label, children, ...words }: SaidProps): VNode {
  return (
    <div class={`said ${kind}`}>
      <small>
        <bdi>{label}</bdi>
      </small>
      <Words {...words} />
      {children}
    </div>
  );
}

/** Tells whether the text at some place holds the phrase that is searched for. */
export function useMatches(): (text: number) => boolean {
  const [{ texts }, search] = [useDetail(), useContext(Search)];
  return (text) => search !== '' && finderOf(search)(texts[text]);
}

/** What the marks mean. The style shows only those that occur in its section. */
export function Key(): VNode {
  return (
    <p class="caption key">
      <span class="cited">A metric's evidence quotes this</span>{' '}
      <span class="removed">Only in the left or old text</span> <span class="added">Only in the right or new text</span>{' '}
      <span class="match">The search found this</span>
    </p>
  );
}

function elementOf({ tag }: Branch, children: ComponentChildren): ComponentChildren {
  // A reply's headings are no part of the page's outline.
  if (/^h\d$/.test(tag)) return <p class="heading">{children}</p>;
  const element = h(tag, { dir: DIRECTED.includes(tag) ? 'auto' : undefined }, children);
  return tag === 'table' ? <Wide label="A table in the text">{element}</Wide> : element;
}

function marked(plain: string, { from, to }: Leaf, marks: readonly Mark[]): ComponentChildren {
  const inside = marks.flatMap((mark) => [mark.from, mark.to]).filter((cut) => cut > from && cut < to);
  const cuts = [...new Set([from, ...inside, to])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, place) => {
    const covering = marks.filter((mark) => mark.from <= cuts[place] && mark.to >= end);
    return [...new Set(covering.map(({ kind }) => kind))].reduce<ComponentChildren>(
      (inner, kind) => h(MARK_TAGS[kind], null, inner),
      plain.slice(cuts[place], end),
    );
  });
}

/** The switch between Markdown and the text as it was typed, which holds for the whole page. */
export function TypedSwitch(): VNode {
  const { state, go } = usePage();
  return (
    <label>
      <input
        type="checkbox"
        autocomplete="off"
        checked={Boolean(state.typed)}
        onChange={({ currentTarget }) => go({ typed: currentTarget.checked ? 'yes' : '' })}
      />
      <span>Show Markdown as typed</span>
    </label>
  );
}

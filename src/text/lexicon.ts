import { typedTokens, type Words } from './words.js';

/** One line of a lexicon. A term is a word, a phrase, or either with a last word that is a stem: `happi*`. */
export interface Entry {
  term: string;
  category: string;
  weight: number;
}

/** Gives the entries whose terms start with a token, from a lexicon that has no stems and no chat spellings. */
export type FindEntries = (token: string) => Entry[];

/** The term whose weight is added once to a score, whatever the text. */
export const INTERCEPT = '_intercept';

const PLAIN_TERM = /^[a-z]+$/;
export const STEM = /[\p{L}\p{N}']\*$/u;

/** A sequence of tokens that is a term, or the start of one. */
class Node {
  term = '';
  /** By category; `undefined` where the sequence only starts a longer term. */
  weights: number[] | undefined = undefined;
  words: Map<string, Node> | undefined = undefined;
  stems: Map<string, Node> | undefined = undefined;
  private longestStem = 0;

  /** A spelling that the lexicon lists wins over the usual one, a word over a stem, and a long stem over a short. */
  after(typed: string, usual: string): Node | undefined {
    const word = this.words?.get(typed) ?? (usual === typed ? undefined : this.words?.get(usual));
    return word ?? this.stem(usual);
  }

  stem(token: string): Node | undefined {
    for (let length = Math.min(token.length, this.longestStem); length > 0; length--) {
      const stem = this.stems?.get(token.slice(0, length));
      if (stem) return stem;
    }
    return undefined;
  }

  grow(branch: 'words' | 'stems', key: string): Node {
    const nodes = (this[branch] ??= new Map<string, Node>());
    if (branch === 'stems') this.longestStem = Math.max(this.longestStem, key.length);
    let node = nodes.get(key);
    if (!node) nodes.set(key, (node = new Node()));
    return node;
  }
}

/** How many tokens are remembered once looked up. Numbers and names would make the map as large as the input. */
const REMEMBERED_TOKENS = 1 << 16;
const REMEMBERED_TEXTS = 3;

/** Weighted terms in a few categories. Every occurrence of every term counts, even where terms overlap. */
export class Lexicon {
  private readonly root = new Node();
  /** `null` for a token that starts no term. */
  private readonly lookedUp = new Map<string, Node | null>();
  private readonly recent: { words: Words; sums: number[] }[] = [];
  private readonly intercepts: number[];
  private readonly emptyTally: readonly number[];

  /** Entries of other categories are left out, and weights given twice add up. `find` supplies more, as needed. */
  constructor(
    readonly categories: readonly string[],
    entries: Iterable<Entry>,
    private readonly find?: FindEntries,
  ) {
    this.intercepts = categories.map(() => 0);
    this.emptyTally = [0, ...this.intercepts];
    this.add(entries);
  }

  /** The length of a tally: the number of words, then for each category its score times that number. */
  get width(): number {
    return 1 + this.categories.length;
  }

  intercept(slot: number): number {
    return this.intercepts[slot];
  }

  /** Adds a text to a tally. */
  tally(words: Words, sums: number[]): void {
    const { intercepts } = this;
    sums[0] += words.count;
    for (let slot = 0; slot < intercepts.length; slot++) sums[1 + slot] += intercepts[slot] * words.count;
    this.match(words, (weights) => {
      for (let slot = 0; slot < weights.length; slot++) sums[1 + slot] += weights[slot];
    });
  }

  /** The tally of one text. Several metrics ask for a turn's texts, so the last few are remembered. */
  tallyOf(words: Words): readonly number[] {
    for (const entry of this.recent) if (entry.words === words) return entry.sums;
    const sums = this.emptyTally.slice();
    this.tally(words, sums);
    if (this.recent.unshift({ words, sums }) > REMEMBERED_TEXTS) this.recent.pop();
    return sums;
  }

  /** Calls `found` for each occurrence of a term. */
  match({ tokens, typed }: Words, found: (weights: readonly number[], term: string) => void): void {
    for (let start = 0; start < tokens.length; start++) {
      let node: Node | undefined = this.root;
      for (let end = start; node && end < tokens.length; end++) {
        const next: Node | undefined =
          this.find && end === start ? this.lookUp(tokens[end], this.find) : node.after(typed[end], tokens[end]);
        const term = next && !next.weights ? node.stem(tokens[end]) : next;
        if (term?.weights) found(term.weights, term.term);
        node = next;
      }
    }
  }

  private lookUp(token: string, find: FindEntries): Node | undefined {
    let node = this.lookedUp.get(token);
    if (node === undefined) {
      if (!this.root.words?.has(token)) this.add(find(token));
      node = this.root.words?.get(token) ?? null;
      if (this.lookedUp.size === REMEMBERED_TOKENS) this.lookedUp.clear();
      this.lookedUp.set(token, node);
    }
    return node ?? undefined;
  }

  private add(entries: Iterable<Entry>): void {
    for (const { term, category, weight } of entries) {
      const slot = this.categories.indexOf(category);
      if (slot < 0) continue;
      if (term === INTERCEPT) {
        this.intercepts[slot] += weight;
      } else {
        const node = this.insert(term);
        node.term = term;
        (node.weights ??= this.categories.map(() => 0))[slot] += weight;
      }
    }
  }

  private insert(term: string): Node {
    const isStem = term.endsWith('*') && STEM.test(term);
    const tokens = (isStem ? term.slice(0, -1) : term).split(' ');
    const last = tokens.length - 1;
    return tokens.reduce((node, token, i) => node.grow(isStem && i === last ? 'stems' : 'words', token), this.root);
  }
}

/** A term as a `Lexicon` takes it: split like any text, with one space between its tokens. */
export function normalTerm(term: string): string {
  if (PLAIN_TERM.test(term) || term === INTERCEPT) return term;
  return STEM.test(term) ? `${typedTokens(term.slice(0, -1)).join(' ')}*` : typedTokens(term).join(' ');
}

import { standardSpelling } from './spellings.js';

/** A text as the lexicons see it. */
export interface Words {
  /** Lower-cased words in their usual spelling, and between them each mark of punctuation. A contraction is one word. */
  readonly tokens: readonly string[];
  /** The same tokens with chat spellings left as typed, for lexicons that list those. */
  readonly typed: readonly string[];
  /** The number of words. Punctuation does not count. */
  readonly count: number;
}

const NOT_ASCII = /[^ -~\s]/;
const TOKEN = /#?[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:'[\p{L}\p{M}]+)*|[^\s\p{M}]/gu;
/** The same for ASCII text, several times as fast. */
const ASCII_TOKEN = /#?[a-z0-9]+(?:'[a-z]+)*|\S/g;
const WORD = /[\p{L}\p{N}]/u;

/** `it 's` and `i ' m`, but not the quotation in `the letter 's'`. */
const SPLIT_AT_APOSTROPHE =
  /(?<=\S)(?: ' ?|' )(?=(?:s|m|d|t|ll|re|ve)(?![\w-]|'(?!ve)))|(?<=\b(?:o|y|ma)) ' (?=clock|all\b|am\b)/g;
/** `do n't` and `gon na`, as Treebank tokenisers leave them. */
const SPLIT_IN_WORD = / (?:(?=n'?t\b)(?<=[a-z] )|(?=not\b)(?<=\bcan )|(?=na\b)(?<=\b[gw][oa]n )|(?=ta\b)(?<=\bgot ))/g;
/** `don t` and `i m`, where punctuation was replaced by spaces. */
const APOSTROPHE_LOST =
  / (?=(?:t|m|s|ll|re|ve)(?![\w'&-]))(?:(?=t)(?<=\b(?:do|does|did|is|are|was|were|has|have|had|could|would|should|ca|wo|ai)n )|(?=m)(?<=\bi )|(?=s)(?<=\b(?:it|that|what|he|she|there|let) )|(?=ll|re|ve)(?<=\b(?:i|you|we|they) ))/g;

function plainCharacters(text: string): string {
  return text
    .replace(/[‘’ʼ´′]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\p{Cf}/gu, '')
    .normalize('NFKC');
}

/** Lower-cased words and single marks of punctuation, with split contractions joined and spellings as typed. */
export function typedTokens(text: string): string[] {
  const isAscii = !NOT_ASCII.test(text);
  const plain = (isAscii ? text : plainCharacters(text))
    .toLowerCase()
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .replaceAll('`', "'");
  // The pattern is slow, and few texts have a space beside an apostrophe.
  const joined = (/ '|' /.test(plain) ? plain.replace(SPLIT_AT_APOSTROPHE, "'") : plain)
    .replace(SPLIT_IN_WORD, '')
    .replace(APOSTROPHE_LOST, "'");
  return joined.match(isAscii ? ASCII_TOKEN : TOKEN) ?? [];
}

export function isWord(token: string): boolean {
  const first = token.charCodeAt(0);
  return (first >= 97 && first <= 122) || WORD.test(token);
}

function split(text: string): Words {
  const typed = typedTokens(text);
  let tokens = typed;
  let count = 0;
  for (let place = 0; place < typed.length; place++) {
    if (!isWord(typed[place])) continue;
    count++;
    const standard = standardSpelling(typed, place);
    if (standard === typed[place]) continue;
    if (tokens === typed) tokens = [...typed];
    tokens[place] = standard;
  }
  return { tokens, typed, count };
}

/** All metrics measure one turn before the next, so the last few texts are all that is asked for again. */
const recent: { text: string; words: Words }[] = [];
const REMEMBERED = 4;

export function wordsOf(text: string): Words {
  for (const entry of recent) if (entry.text === text) return entry.words;
  const words = split(text);
  if (recent.unshift({ text, words }) > REMEMBERED) recent.pop();
  return words;
}

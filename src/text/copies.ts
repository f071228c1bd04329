/** Finds what one text has copied from others, in any language. */

/** A phrase is this many words in a row, which two texts seldom share by chance. */
const PHRASE_WORDS = 5;
/** A stretch goes on over this many words that are not copied, such as the number of a list item. */
const GAP = 3;
/** Scripts that put no spaces between words are read two letters at a time. */
const WORD =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Thai}]{1,2}|(?:(?![\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Thai}])[\p{L}\p{N}\p{M}])+/gu;

/** The words of a text in lower case, without marks, and without the line breaks that JSON has escaped. */
export function plainWords(text: string): string[] {
  return text.replaceAll('\\n', ' ').normalize('NFKC').toLowerCase().match(WORD) ?? [];
}

function phrasesOf(words: readonly string[]): string[] {
  return words.slice(PHRASE_WORDS - 1).map((_, start) => words.slice(start, start + PHRASE_WORDS).join(' '));
}

/** All the phrases of some texts, each of which is given as its words. */
export class Phrases extends Set<string> {
  constructor(texts: readonly (readonly string[])[]) {
    super(texts.flatMap(phrasesOf));
  }
}

/** The number of copied words in each stretch of them. */
export function copiedStretches(words: readonly string[], isCopied: (phrase: string) => boolean): number[] {
  const stretches: number[] = [];
  let end = -Infinity;
  phrasesOf(words).forEach((phrase, start) => {
    if (!isCopied(phrase)) return;
    const before = start > end + GAP ? 0 : stretches.pop()!;
    stretches.push(before + start + PHRASE_WORDS - Math.max(start, end));
    end = start + PHRASE_WORDS;
  });
  return stretches;
}

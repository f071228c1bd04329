import type { Lexicon } from './lexicon.js';
import { wordsOf } from './words.js';

/** Texts are judged in stretches of about this many letters, since one short reply says little. */
const STRETCH = 150;
/** A last, shorter stretch is judged only if it has this many. */
const SHORTEST = 30;
/** About half of the words of English talk are function words, and under a fifth of other languages' look like them. */
const LEAST_SHARE = 0.25;

/** The share of the stretches of some texts that have too few English function words; 0 if there is too little text. */
export function foreignShare(texts: Iterable<string>, functionWords: Lexicon): number {
  let [stretches, foreign] = [0, 0];
  let [letters, words, known] = [0, 0, 0];
  const judge = (): void => {
    stretches++;
    if (known < LEAST_SHARE * words) foreign++;
    letters = words = known = 0;
  };
  for (const text of texts) {
    const split = wordsOf(text);
    letters += text.replace(/\P{L}+/gu, '').length;
    words += split.count;
    functionWords.match(split, () => known++);
    if (letters >= STRETCH) judge();
  }
  if (letters >= SHORTEST) judge();
  return foreign && foreign / stretches;
}

/** Which language a text is in, by ELD. */
import { blocksOf } from './markdown.js';
import { stemsOf } from './stems.js';

type Detector = (typeof import('eld/small'))['eld'];

/** A text with less prose than this, in bytes of UTF-8, is too short to tell. Scripts of more bytes say more in a letter. */
export const FEWEST_BYTES = 18;
/** A language that scores this share of the best one's score cannot be ruled out. */
const CLOSE = 0.9;
/** The code of a language that the detector does not know, such as one in a script that it has not seen. */
export const UNKNOWN = 'und';
/** Three or more words in a row that start with a capital, as a full name or an address has. */
const NAMES = /(?<!\p{L})\p{Lu}\p{Ll}+(?:,? \p{Lu}\p{Ll}+){2,}/gu;

/** A text without its code, names, addresses and numbers, which belong to no language. */
export function proseOf(text: string): string {
  const isWord = (word: string): boolean => !/^[!-~]*$/.test(word) || !/[\d@_]|\w[./]\w|\/\//.test(word);
  return blocksOf(text)
    .filter(({ kind }) => kind !== 'code')
    .map((block) => block.text.split(/\s+/).filter(isWord).join(' ').replace(NAMES, ''))
    .join(' ');
}

export const sizeOf = (prose: string): number => Buffer.byteLength(prose.replace(/[^\p{L}\p{M}]/gu, ''));

/** The languages that a text may be in, the likeliest first; none if it is too short. */
export function languagesOf(prose: string, detector: Detector): string[] {
  if (sizeOf(prose) < FEWEST_BYTES) return [];
  // The detector reads only the start of a text, so a long one is judged in stretches, which are weighed by their length.
  const totals = new Map<string, number>();
  for (const stretch of prose.match(/.{1,300}/gsu) ?? []) {
    for (const [language, score] of Object.entries(detector.detect(stretch).getScores()))
      totals.set(language, (totals.get(language) ?? 0) + score * stretch.length);
  }
  if (totals.size === 0) return [UNKNOWN];
  const ranked = [...totals].sort((a, b) => b[1] - a[1]);
  return ranked.filter(([, score]) => score >= CLOSE * ranked[0][1]).map(([language]) => language);
}

/** About half of the words of English talk are function words, and under a fifth of other languages' look like them. */
const ENGLISH_SHARE = 0.3;

/** Gives a test of whether a text may be English, as one is that is too short to tell. */
export async function loadEnglishTest(): Promise<(text: string) => boolean> {
  const { eld } = await import('eld/small');
  return (text) => {
    const prose = proseOf(text);
    const { all, content } = stemsOf(prose);
    if (all.filter((word) => !content.has(word)).length > ENGLISH_SHARE * all.length) return true;
    const languages = languagesOf(prose, eld);
    return languages.length === 0 || languages.includes('en');
  };
}

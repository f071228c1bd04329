/** Which language a text is in, by ELD. */
import { withoutJson } from './json-texts.js';
import type { LexiconFile } from './lexicon-files.js';
import { blocksOf } from './markdown.js';
import { shippedTable } from './shipped-lexicons.js';
import { stemsOf } from './stems.js';
import { isWord, wordsOf } from './words.js';

export type Detector = (typeof import('eld/small'))['eld'];
export type IsEnglish = (text: string) => boolean;

/** A text with less prose than this, in bytes of UTF-8, is too short to tell. Scripts of more bytes say more in a letter. */
export const FEWEST_BYTES = 18;
/** A language that scores this share of the best one's score cannot be ruled out. */
const CLOSE = 0.9;
/** The code of a language that the detector does not know, such as one in a script that it has not seen. */
export const UNKNOWN = 'und';
/** Three or more words in a row that start with a capital, as a full name or an address has. */
const NAMES = /(?<!\p{L})\p{Lu}\p{Ll}+(?:,? \p{Lu}\p{Ll}+){2,}/gu;
const INLINE_CODE = /(?<!`)`[^`\n]+`(?!`)/g;
/** What a program has printed, from the name of the error to the end of its line, and the lines of a stack trace. */
const PASTED_ERROR = /\b(?:\w*(?:Error|Exception|Warning):|ERROR\b|FATAL\b|Traceback \().*|^[ \t]+(?:at|File) .*/gm;
/** A few plain words with no full stop, which in JSON are a program's constant. */
const CONSTANT = /^(?:[\w-]+(?: [\w-]+){0,2})?$/;

/** A reply that is nothing but an error message is in that message's language. */
export const withoutErrors = (text: string): string => text.replace(PASTED_ERROR, '').trim() || text;

/** The paragraphs, items and rows of a text, without code, JSON, names, addresses and numbers, which have no language. */
function paragraphsOf(text: string): string[] {
  const isSpoken = (word: string): boolean => !/^[!-~]*$/.test(word) || !/[\d@_]|\w[./]\w|\/\//.test(word);
  const speech = withoutJson(text);
  const blocks = blocksOf(withoutErrors(speech.replace(INLINE_CODE, '')))
    .filter(({ kind }) => kind !== 'code')
    .map((block) => block.text.split(/\s+/).filter(isSpoken).join(' ').replace(NAMES, ''));
  return speech === text ? blocks : blocks.filter((block) => !CONSTANT.test(block));
}

/** Where a text has whole sentences, those alone, since the items of a list or a table are often names. */
export function proseOf(text: string): string {
  const paragraphs = paragraphsOf(text);
  const whole = paragraphs
    .filter((paragraph) => /[\p{Sentence_Terminal}:]\P{L}*$/u.test(paragraph.slice(-20)))
    .join(' ');
  const all = paragraphs.join(' ');
  return sizeOf(whole) >= Math.max(FEWEST_BYTES, sizeOf(all) / 8) ? whole : all;
}

export const sizeOf = (prose: string): number => Buffer.byteLength(prose.replace(/[^\p{L}\p{M}]/gu, ''));

/** Each language's score, as a share of the best one's, which comes first. */
function scoresOf(prose: string, detector: Detector): Map<string, number> {
  // The detector reads only the start of a text, so a long one is judged in stretches, which are weighed by their length.
  const totals = new Map<string, number>();
  for (const stretch of prose.match(/.{1,300}/gsu) ?? []) {
    for (const [language, score] of Object.entries(detector.detect(stretch).getScores()))
      totals.set(language, (totals.get(language) ?? 0) + score * stretch.length);
  }
  const ranked = [...totals].sort((a, b) => b[1] - a[1]);
  return new Map(ranked.map(([language, score]) => [language, score / ranked[0][1]]));
}

/** The languages that a text may be in, the likeliest first; none if it is too short. */
export function languagesOf(prose: string, detector: Detector, fewestBytes = FEWEST_BYTES): string[] {
  if (sizeOf(prose) < fewestBytes) return [];
  const close = [...scoresOf(prose, detector)].filter(([, score]) => score >= CLOSE);
  return close.length > 0 ? close.map(([language]) => language) : [UNKNOWN];
}

/** Running text scores above this in its language. The names of products and other keywords do not. */
const RUNNING_TEXT = 0.68;
/** The most words that an item has in a list of names, and the fewest items. */
const LIST = { words: 4, items: 3 };

/** Whether a text may be mere names or keywords, such as a menu, an address or a search, which look foreign in any language. */
export function mayBeNames(text: string, detector: Detector): boolean {
  const prose = proseOf(text);
  if (/[^\P{L}\p{sc=Latin}]/u.test(prose)) return false;
  const items = paragraphsOf(text).flatMap((paragraph) => paragraph.split(/[,;]/));
  const isName = (item: string): boolean => wordsOf(item).count <= LIST.words && !/[.!?] /.test(item);
  const isAddress = /\d.*,/.test(text) && !/(?<!\S)\p{Ll}\p{L}{3}/u.test(prose);
  const scores = Object.values(detector.detect(prose).getScores());
  return (
    (items.length >= LIST.items && items.every(isName)) ||
    isAddress ||
    (/^[a-z ]*$/i.test(prose) && Math.max(...scores) < RUNNING_TEXT)
  );
}

/** With such a score for English, or so few words, the detector cannot tell, and all words but names are looked up. */
const DOUBTFUL = { score: 0.8, words: 3 };

/** Gives a test of whether a text may be English, as one is that has no more than a word in Latin letters. */
export async function loadEnglishTest(): Promise<IsEnglish> {
  const { eld } = await import('eld/small');
  let vocabulary: LexiconFile | undefined;
  const isEnglishWord = (word: string): boolean =>
    stemsOf(word).content.size === 0 || (vocabulary ??= shippedTable('emotions.csv', [])).find!(word).length > 0;
  return (text) => {
    const prose = proseOf(text);
    if (sizeOf(prose.replace(/\p{sc=Latin}/gu, '')) > sizeOf(prose) / 2) return false;
    const [score, { count }] = [scoresOf(prose, eld).get('en') ?? 0, wordsOf(prose)];
    if (score >= CLOSE || count <= 1) return true;
    if (score < DOUBTFUL.score && count > DOUBTFUL.words) return false;
    const words = wordsOf(prose.replace(/(?<=[\p{L},] )\p{Lu}\p{Ll}+/gu, '')).tokens.filter(isWord);
    return words.every(isEnglishWord);
  };
}

import { shippedClasses } from './shipped-lexicons.js';
import { isWord, wordsOf } from './words.js';

const NUMBER_NAMES = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
const STEM_LETTERS = 6;

let functionWords: Set<string> | undefined;

/** The words of a text as rough stems, with small numbers as digits. */
export interface Stems {
  readonly all: readonly string[];
  /** Those that are not English function words. */
  readonly content: ReadonlySet<string>;
}

export function stemsOf(text: string): Stems {
  const common = (functionWords ??= new Set(
    Array.from(shippedClasses('function-words.dic').entries, ({ term }) => term),
  ));
  const words = wordsOf(text.replace(/(?<=\d), ?(?=\d{3}\b)|(?<=\d)\.00\b/g, '')).tokens.filter(isWord);
  return { all: words.map(stemOf), content: new Set(words.filter((word) => !common.has(word)).map(stemOf)) };
}

function stemOf(word: string): string {
  if (NUMBER_NAMES.includes(word)) return String(NUMBER_NAMES.indexOf(word));
  if (/\d/.test(word)) return word.replace(/^#|(?<=\d)(?:st|nd|rd|th|s)$/g, '');
  return word.replace(/(?<=.{3})(?:'s|ies|ied|ing|ed|es|(?<!s)s|e|y)$/, '').slice(0, STEM_LETTERS);
}

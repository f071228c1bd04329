/** Finds the stretches of a text that are highlighted. */
import { diffArrays } from 'diff';
import { MARKUP, parseMarkdown } from './markdown.js';

export interface Mark {
  from: number;
  to: number;
  kind: 'match' | 'cited' | 'removed' | 'added';
}

/** Two texts that need more changes than this are marked whole. */
const MOST_CHANGES = 1000;
const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

export const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Matches a phrase in any case, however its words are spaced, and with any markup between them. */
function patternOf(phrase: string): RegExp {
  const words = phrase.trim().split(/\s+/).map(escaped);
  return new RegExp(words.join(`${MARKUP.source}*\\s(?:\\s|${MARKUP.source})*`), 'giu');
}

/** Tells whether a text holds a phrase, as it was typed or as it is rendered. */
export function finderOf(phrase: string): (text: string) => boolean {
  const pattern = patternOf(phrase);
  const holds = (text: string): boolean => text.search(pattern) >= 0;
  // Parsing is slow, so it is kept for the texts in which markup may stand within the phrase.
  return (text) =>
    holds(text) || (text.search(MARKUP) >= 0 && holds(text.replace(MARKUP, '')) && holds(parseMarkdown(text).plain));
}

export function marksOf(text: string, pattern: RegExp, kind: Mark['kind']): Mark[] {
  return Array.from(text.matchAll(pattern), ({ 0: found, index }) => ({ from: index, to: index + found.length, kind }));
}

/** A phrase that was typed with its markup is also marked where the text is rendered. */
export function searchMarks(text: string, phrase: string): Mark[] {
  if (!phrase.trim()) return [];
  const marks = marksOf(text, patternOf(phrase), 'match');
  return marks.length > 0 || phrase.search(MARKUP) < 0
    ? marks
    : marksOf(text, patternOf(parseMarkdown(phrase).plain), 'match');
}

/** The words that are `removed` from the old text, or those that are `added` in the new one. */
export function changeMarks(old: string, changed: string, kind: 'removed' | 'added'): Mark[] {
  const sides = [old, changed].map((text) => [...segmenter.segment(text)].filter(({ segment }) => segment.trim()));
  const [before, after] = sides.map((words) => words.map(({ segment }) => segment));
  const words = sides[kind === 'removed' ? 0 : 1];
  const changes = diffArrays(before, after, { maxEditLength: MOST_CHANGES });
  if (!changes) return [{ from: 0, to: Infinity, kind }];
  let passed = 0;
  return changes.flatMap((change) => {
    if (change[kind === 'removed' ? 'added' : 'removed']) return [];
    const [first, last] = [words[passed], words[(passed += change.count) - 1]];
    return change[kind] ? { from: first.index, to: last.index + last.segment.length, kind } : [];
  });
}

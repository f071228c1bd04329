/** Finds the stretches of a text that are highlighted. */
import { diffArrays } from 'diff';

export interface Mark {
  from: number;
  to: number;
  kind: 'match' | 'cited' | 'removed' | 'added';
}

/** Two texts that need more changes than this are marked whole. */
const MOST_CHANGES = 1000;
const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

/** Matches a phrase in any case, and however its words are spaced. */
export function patternOf(phrase: string): RegExp {
  const escaped = phrase.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(escaped.replace(/\s+/g, '\\s+'), 'giu');
}

export function phraseMarks(text: string, phrase: string, kind: Mark['kind']): Mark[] {
  if (!phrase.trim()) return [];
  return Array.from(text.matchAll(patternOf(phrase)), ({ 0: found, index }) => ({
    from: index,
    to: index + found.length,
    kind,
  }));
}

/** The sentences that a metric's evidence quotes. */
export const quotesIn = (evidence: string): string[] =>
  Array.from(evidence.matchAll(/"(.+?)"(?= contradicts |; |$)/gs), ([, quote]) => quote);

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

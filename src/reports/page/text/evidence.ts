/** Finds in a reply what any metric's evidence quotes from it. */
import { escaped, type Mark, marksOf } from './marks.js';

const WORD_OR_MASK = /\[(?:an?|another) [^\]]+\]|[\p{L}\p{N}\p{M}]+/gu;
/** A quotation may lack the punctuation, the markup and the citation marks between its words. */
const GAP = String.raw`(?:[^\p{L}\p{N}\p{M}]|\[[^\]\n]{1,40}\]|【[^】\n]{1,40}】|\(https?:[^)\s]*\))*?`;
/** A quotation starts and ends with a word or a number, and not within one. */
const [START, END] = [
  String.raw`(?<![\p{Ll}\p{Lu}\d](?=[\p{Ll}\p{Lu}])|\d[.,]?(?=\d))`,
  String.raw`(?!(?<=[\p{Ll}\p{Lu}])[\p{Ll}\p{Lu}]|(?<=\d)[.,]?\d)`,
];
/** What stands between the quotations of one list. Each may have a remark in brackets. */
const NEXT_IN_LIST = /^( \([^)]*\))?(,|,? and) $/;

/**
 * Evidence is findings, which semicolons or lines separate. In each, the first quotation or list of quotations is from
 * the reply. Later ones are from what it was held against, such as a source.
 */
export function quotesIn(evidence: string): string[] {
  const quotes: string[] = [];
  let [depth, start, isOwn] = [0, 0, true];
  let end: number | undefined;
  for (const { 0: mark, index } of evidence.matchAll(/"|; |\n/g)) {
    if (mark !== '"') {
      if (depth === 0) [end, isOwn] = [undefined, true];
    } else if (depth === 0 ? !/\d/.test(evidence.charAt(index - 1)) : opensWithin(evidence, index, start)) {
      if (depth++ > 0) continue;
      start = index + 1;
      // A quotation that follows a sign is a part of some JSON.
      isOwn &&= end === undefined ? !evidence.charAt(index - 1).trim() : NEXT_IN_LIST.test(evidence.slice(end, index));
    } else if (depth > 0 && --depth === 0) {
      if (isOwn) quotes.push(evidence.slice(start, index));
      end = index + 1;
    }
  }
  // A reply may break off within a quotation of its own.
  return depth > 0 && isOwn ? [...quotes, evidence.slice(start, -1)] : quotes;
}

/** Quotation marks within a quotation are not escaped, so they are told by what stands around them. */
function opensWithin(evidence: string, index: number, start: number): boolean {
  return (index === start || /[\s([{]/.test(evidence[index - 1])) && /[^\s;]/.test(evidence.charAt(index + 1));
}

export function quoteMarks(text: string, quote: string): Mark[] {
  // A table's row is quoted with its headers, as in "Plan: Basic, Price: $5".
  for (const wording of new Set([quote, quote.replace(/(^|, )[^:,]+: /g, '$1')])) {
    const words = [...wording.matchAll(WORD_OR_MASK)];
    if (words.length === 0) return marksOf(text, new RegExp(escaped(wording.trim()) || '$^', 'gu'), 'cited');
    const parts = words.map(({ 0: word }) => (word.startsWith('[') ? String.raw`\S[^\n]{0,80}?(?![\w@]|\.\w)` : word));
    const last = words.at(-1)!;
    const [before, after] = [wording.slice(0, words[0].index), wording.slice(last.index + last[0].length)].map(
      (signs) => `(?:${escaped(signs)})?`,
    );
    const pattern = before + START + parts.join(GAP) + (wording.endsWith('…') ? '' : END) + after;
    const marks = marksOf(text, new RegExp(pattern, 'giu'), 'cited');
    if (marks.length > 0) return marks;
  }
  return [];
}

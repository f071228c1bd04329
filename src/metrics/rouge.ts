import { rougeTokens } from '../text/overlap-tokens.js';
import { defineMetric, meanOfTurns } from './metric.js';

/**
 * Mean per-turn F1 of the longest common subsequence of words, from 0 to 1 (Lin 2004), against the best reference.
 * As Google's `rouge_score` without stemming, which sees only ASCII letters and digits.
 */
export const rougeL = defineMetric({
  id: 'rouge_l',
  version: 1,
  kind: 'sums',
  description: 'Mean ROUGE-L F1, as rouge_score without stemming',
  range: () => [0, 1],
  direction: () => 'higher',
  requires: () => ['reference'],
  options: {},
  prepare: () => ({
    measure({ response, references }) {
      const words = rougeTokens(response);
      const scores = references.map(rougeTokens).map((reference) => {
        const common = commonSubsequenceLength(words, reference);
        return common === 0 ? 0 : (2 * common) / (words.length + reference.length);
      });
      return [Math.max(...scores), 1];
    },
    notesOn(turns) {
      const foreign = turns.filter(({ response }) => /(?![a-zA-Z])\p{L}/u.test(response)).length;
      return foreign > turns.length / 10
        ? [
            `rouge_l, like rouge_score, sees only the letters a to z; ${foreign} of ${turns.length} responses have others.`,
          ]
        : [];
    },
  }),
  value: meanOfTurns,
});

/** Bit-parallel (Crochemore et al. 2001): 32 words of `first` at a time, in memory that grows with the texts alone. */
function commonSubsequenceLength(first: readonly string[], second: readonly string[]): number {
  const carries = new Uint8Array(second.length);
  let common = 0;
  for (let start = 0; start < first.length; start += 32) {
    const places = new Map<string, number>();
    first.slice(start, start + 32).forEach((word, bit) => places.set(word, (places.get(word) ?? 0) | (1 << bit)));
    let row = -1;
    second.forEach((word, step) => {
      const matches = places.get(word) ?? 0;
      const sum = (row >>> 0) + ((row & matches) >>> 0) + carries[step];
      carries[step] = sum > 0xffffffff ? 1 : 0;
      row = sum | (row & ~matches);
    });
    for (let zeros = ~row; zeros !== 0; zeros &= zeros - 1) common++;
  }
  return common;
}

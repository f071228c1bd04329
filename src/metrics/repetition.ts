import type { Turn } from '../hierarchy/levels.js';
import { ngrams } from '../text/overlap-tokens.js';
import { defineMetric, meanOfTurns } from './metric.js';

const ORDER = 4;
const WORD = /[\p{L}\p{M}\p{N}]+(?:'[\p{L}\p{M}]+)*/gu;

/**
 * Mean per-turn share of a response's 4-grams that occurred before, in it or in the agent's earlier turns of that
 * dialog, from 0 to 1; 0 under four words. Words are lower-cased, and punctuation is no word.
 */
export const repetition = defineMetric({
  id: 'repetition',
  version: 1,
  kind: 'sums',
  description: "Share of a response's 4-grams that the agent has already said in that dialog",
  range: () => [0, 1],
  direction: () => 'lower',
  options: {},
  // A few dialogs that loop make up most of the value, and a small sample often has none of them.
  fewestDialogs: () => 100,
  prepare() {
    // A dialog is gone through once, when the first of its turns is asked for, in whatever order the rows came.
    const waiting = new Map<Turn, number>();
    return {
      measure(turn) {
        if (!waiting.has(turn)) {
          const said = new Set<string>();
          for (const each of turn.dialog.turns) waiting.set(each, repeatedShare(each.response, said));
        }
        const share = waiting.get(turn) as number;
        waiting.delete(turn);
        return [share, 1];
      },
    };
  },
  value: meanOfTurns,
});

/** Also adds the response's 4-grams to `said`. */
function repeatedShare(response: string, said: Set<string>): number {
  const grams = ngrams(response.toLowerCase().replaceAll('’', "'").match(WORD) ?? [], ORDER);
  const known = said.size;
  for (const gram of grams) said.add(gram);
  return grams.length === 0 ? 0 : 1 - (said.size - known) / grams.length;
}

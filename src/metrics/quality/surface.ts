import { ngrams } from '../../text/overlap-tokens.js';

/** What the words of a normalised response show without a model. */
export interface Surface {
  /** The share of its word pairs that the history holds too. */
  copied: number;
  /** The share of its 4-grams that repeat an earlier one of its own. */
  repeated: number;
  /** The characters in its distinct words. */
  letters: number;
}

const WORD = /[\p{L}\p{M}\p{N}']+/gu;

export function surfaceOf(response: string, history: readonly string[]): Surface {
  const words = response.match(WORD) ?? [];
  const said = new Set(history.flatMap((text) => ngrams(text.match(WORD) ?? [], 2)));
  const pairs = ngrams(words, 2);
  const runs = ngrams(words, 4);
  return {
    copied: pairs.length && pairs.filter((pair) => said.has(pair)).length / pairs.length,
    repeated: runs.length && 1 - new Set(runs).size / runs.length,
    letters: [...new Set(words)].join('').length,
  };
}

/** Each window's length, times the share of its 4-grams that are new: a loop must not earn credit twice. */
export function weightsOf(windows: readonly string[]): number[] {
  const said = new Set<string>();
  return windows.map((window) => {
    const runs = ngrams(window.match(WORD) ?? [], 4);
    const known = said.size;
    for (const run of runs) said.add(run);
    return window.length * (runs.length ? (said.size - known) / runs.length : 1);
  });
}

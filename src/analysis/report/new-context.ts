import { contextOf, historyOf, type Turn, type Utterance } from '../../hierarchy/levels.js';

/**
 * The part of a turn's context that someone who has read the turn before has not seen. Rows may each repeat the whole
 * history or its last few utterances, and may go on from the reference in place of the response.
 */
export function newContext(turn: Turn, earlier: Turn | undefined): Utterance[] {
  const { continues, utterances } = historyOf(turn);
  if (continues || !earlier) return utterances;
  const rest = utterances.slice(overlap(contextOf(earlier), utterances));
  const isShown = rest[0]?.speaker === 'agent' && [earlier.response, ...earlier.references].includes(rest[0].text);
  return isShown ? rest.slice(1) : rest;
}

/** How many utterances both end one context and start the next. The last is new even if the partner repeats it. */
function overlap(first: readonly Utterance[], second: readonly Utterance[]): number {
  for (let count = Math.min(first.length, second.length - 1); count > 0; count--) {
    if (first.slice(-count).every(({ text }, place) => text === second[place].text)) return count;
  }
  return 0;
}

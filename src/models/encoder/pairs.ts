import { groupBy } from '../../hierarchy/units.js';
import type { Text } from './branch.js';

/** A response and one of its references. `input` says which comparison it is part of. */
export interface Pair {
  readonly input: number;
  readonly response: Text;
  readonly reference: Text;
}

/** The tokens whose states may wait for a later pair: 200 MB at roberta-base's size. */
const WAITING_TOKENS = 65536;

/**
 * Orders pairs so that few states have to wait. Those of one reference go together, and the longest first, which
 * keeps batches even. A text that comes back later waits; when too many do, the one that has waited longest is
 * dropped, and its later pairs get a copy of it, to be encoded again.
 */
export function orderPairs(pairs: readonly Pair[], waitingTokens = WAITING_TOKENS): Pair[] {
  const comparisons = groupBy(pairs, (pair) => pair.input).values();
  const groups = [...groupBy(comparisons, ([first]) => first.reference).values()].map((group) => {
    const members = group.flat();
    const longest = members.reduce(
      (most, pair) => Math.max(most, pair.response.ids.length, pair.reference.ids.length),
      0,
    );
    return { members, longest };
  });
  const ordered = groups.sort((a, b) => b.longest - a.longest).flatMap((group) => group.members);

  const uses = countUses(ordered);
  const waiting = new Map<Text, Text>();
  let tokens = 0;
  const drop = (text: Text): void => {
    if (waiting.delete(text)) tokens -= text.ids.length;
  };
  const seen = new Set<Text>();
  const use = (text: Text): Text => {
    const encoded = waiting.get(text) ?? (seen.has(text) ? { ...text } : text);
    seen.add(text);
    drop(text);
    uses.set(text, uses.get(text)! - 1);
    if (uses.get(text)) {
      waiting.set(text, encoded);
      tokens += text.ids.length;
      while (tokens > waitingTokens) drop(waiting.keys().next().value!);
    }
    return encoded;
  };
  return ordered.map(({ input, response, reference }) => ({
    input,
    reference: use(reference),
    response: use(response),
  }));
}

export function countUses(pairs: readonly Pair[]): Map<Text, number> {
  const uses = new Map<Text, number>();
  for (const { reference, response } of pairs) {
    for (const text of [reference, response]) uses.set(text, (uses.get(text) ?? 0) + 1);
  }
  return uses;
}

import type { Text } from './branch.js';
import { widthFor } from './packing.js';

/** A response and one of its references. `input` says which comparison it is part of. */
export interface Pair {
  readonly input: number;
  readonly response: Text;
  readonly reference: Text;
}

/** When a text that comes again is encoded again. Its later pairs then get a copy of it. */
export interface Limits {
  /** All states are let go once so many tokens have been encoded. */
  readonly stretchTokens?: number;
  /** The state that has waited longest is let go once so many tokens wait. The default is 200 MB for roberta-base. */
  readonly waitingTokens?: number;
}

/**
 * Orders pairs so that few states have to wait. Those of one reference go together, and the longest first, which keeps
 * batches even. Among groups that need rows of one width, those that have a response in common are neighbours.
 */
export function orderPairs(pairs: readonly Pair[], limits: Limits): Pair[] {
  const usages = new Map<Text, Usage>();
  const count = (text: Text): void => {
    const usage = usages.get(text);
    if (usage) usage.left++;
    else usages.set(text, { left: 1, number: usages.size, isEncoded: false });
  };
  const groups = new Map<Text, Pair[]>();
  let group: Pair[] = [];
  pairs.forEach((pair, place) => {
    count(pair.reference);
    count(pair.response);
    if (pair.input !== pairs[place - 1]?.input) groups.set(pair.reference, (group = groups.get(pair.reference) ?? []));
    group.push(pair);
  });
  const ranked = Array.from(groups.values(), (members) => {
    let [longest, sharedLength, shared] = [0, 0, 0];
    for (const { response, reference } of members) {
      const [{ length }, { left, number }] = [response.ids, usages.get(response)!];
      longest = Math.max(longest, length, reference.ids.length);
      if (left > 1 && length > sharedLength) [sharedLength, shared] = [length, number];
    }
    return { members, longest, width: widthFor(longest), shared };
  });
  ranked.sort((a, b) => b.width - a.width || a.shared - b.shared || b.longest - a.longest);

  const use = copying(usages, limits);
  return ranked.flatMap(({ members }) =>
    members.map(({ input, response, reference }) => ({ input, reference: use(reference), response: use(response) })),
  );
}

interface Usage {
  /** How many more pairs need the text. */
  left: number;
  readonly number: number;
  isEncoded: boolean;
}

/** Gives, for each use of a text in turn, the text or the copy of it whose state is at hand. */
function copying(usages: ReadonlyMap<Text, Usage>, limits: Limits): (text: Text) => Text {
  const { stretchTokens = Infinity, waitingTokens = 65536 } = limits;
  const waiting = new Map<Text, Text>();
  let [tokens, inStretch] = [0, 0];
  const drop = (text: Text): void => {
    if (waiting.delete(text)) tokens -= text.ids.length;
  };
  return (text) => {
    const usage = usages.get(text)!;
    let encoded = waiting.get(text);
    if (!encoded) {
      encoded = usage.isEncoded ? { ...text } : text;
      usage.isEncoded = true;
      inStretch += text.ids.length;
      if (inStretch > stretchTokens) {
        waiting.clear();
        [tokens, inStretch] = [0, text.ids.length];
      }
    }
    drop(text);
    if (--usage.left > 0) {
      waiting.set(text, encoded);
      tokens += text.ids.length;
      while (tokens > waitingTokens) drop(waiting.keys().next().value!);
    }
    return encoded;
  };
}

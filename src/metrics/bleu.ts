import type { Turn } from '../hierarchy/levels.js';
import { mtevalTokens } from '../text/overlap-tokens.js';
import { treebankTokens } from '../text/treebank.js';
import { defineMetric, type Metric, type Value } from './metric.js';
import { choiceOption, flagOption } from './options.js';

const HIGHEST_ORDER = 4;
const TOKENISERS = { '13a': mtevalTokens, treebank: treebankTokens };

/**
 * Corpus BLEU up to order n, from 0 to 1 (Papineni et al. 2002), as sacrebleu computes it: exponential smoothing, the
 * closest reference's length, and for a single turn only the orders that the response is long enough to have.
 * Statistics: the response's length, the reference's length, then matched and all n-grams for each order.
 */
function bleu(n: number): Metric {
  return defineMetric({
    id: `bleu_${n}`,
    family: 'bleu',
    version: 1,
    kind: 'sums',
    description: `Corpus BLEU up to order ${n}, as sacrebleu`,
    range: () => [0, 1],
    direction: () => 'higher',
    requires: () => ['reference'],
    options: {
      tokens: choiceOption('how text is split into words', ['13a', 'treebank']),
      lowercase: flagOption('ignore case', false),
    },
    prepare({ tokens, lowercase }, environment) {
      const tokenise = (text: string): readonly string[] => TOKENISERS[tokens](lowercase ? text.toLowerCase() : text);
      const last = environment.shared(`bleu ${tokens} ${lowercase}`, (): { turn?: Turn; sums: number[] } => ({
        sums: [],
      }));
      return {
        measure(turn) {
          if (last.turn !== turn) last.sums = countMatches(tokenise(turn.response), turn.references.map(tokenise));
          last.turn = turn;
          return last.sums.slice(0, 2 + 2 * n);
        },
      };
    },
    // A shared phrase often gives several matches at once.
    rareEvents: Array.from({ length: n }, (_, order) => [2 + 2 * order, 1.5]),
    value: (sums, _options, single) => bleuOf(sums, n, single),
  });
}

function countMatches(response: readonly string[], references: readonly (readonly string[])[]): number[] {
  const distance = (size: number): number => Math.abs(size - response.length);
  const [closest] = references.map(({ length }) => length).sort((a, b) => distance(a) - distance(b) || a - b);
  const sums = [response.length, closest];

  // Each of the response's n-grams gets a number, made from that of its first n-1 words and that of its last word.
  const words = numberItems(response, references);
  let grams = words;
  for (let order = 1; order <= HIGHEST_ORDER; order++) {
    sums.push(clippedMatches(grams), grams.response.length);
    const extend = (shorter: number[], text: number[]): number[] =>
      text.slice(order).map((word, at) => (word < 0 || shorter[at] < 0 ? -1 : shorter[at] * words.distinct + word));
    if (order < HIGHEST_ORDER) {
      grams = numberItems(
        extend(grams.response, words.response),
        grams.references.map((shorter, which) => extend(shorter, words.references[which])),
      );
    }
  }
  return sums;
}

interface Numbered {
  distinct: number;
  response: number[];
  /** -1 for an item that the response does not have. */
  references: number[][];
}

function numberItems<Item>(response: readonly Item[], references: readonly (readonly Item[])[]): Numbered {
  const numbers = new Map<Item, number>();
  return {
    response: response.map((item) => numbers.get(item) ?? numbers.set(item, numbers.size).size - 1),
    references: references.map((items) => items.map((item) => numbers.get(item) ?? -1)),
    distinct: numbers.size,
  };
}

/** An n-gram matches at most as often as the reference that has it most. */
function clippedMatches({ distinct, response, references }: Numbered): number {
  const allowed = new Array<number>(distinct).fill(0);
  for (const grams of references) {
    const counts = new Array<number>(distinct).fill(0);
    for (const gram of grams) if (gram >= 0) allowed[gram] = Math.max(allowed[gram], ++counts[gram]);
  }
  return response.reduce((matches, gram) => (allowed[gram]-- > 0 ? matches + 1 : matches), 0);
}

function bleuOf(sums: Float64Array, n: number, single: boolean): Value {
  const [responseLength, referenceLength, matchedWords] = sums;
  if (matchedWords === 0) return 0;
  let logPrecision = 0;
  let smoothing = 1;
  let orders = 0;
  for (; orders < n && sums[3 + 2 * orders] > 0; orders++) {
    const matched = sums[2 + 2 * orders] || (smoothing /= 2);
    logPrecision += Math.log(matched / sums[3 + 2 * orders]);
  }
  if (orders < n && !single) return 0;
  return Math.exp(Math.min(0, 1 - referenceLength / responseLength) + logPrecision / orders);
}

export const BLEU_METRICS = Array.from({ length: HIGHEST_ORDER }, (_, place) => bleu(place + 1));

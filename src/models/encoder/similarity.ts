import { createHash } from 'node:crypto';
import type { Checkpoint } from '../checkpoint.js';
import type { Signal, SignalJob } from '../signal.js';
import type { PassTools, Plan, Text, Tokenize } from './branch.js';
import { addMatching, MatchingPlan } from './matching.js';
import { numberIn } from './network.js';
import { orderPairs, type Pair } from './pairs.js';
import { encoderSignal, type EncoderSetup } from './pass.js';
import { finite } from './readout.js';

export interface Similarity extends EncoderSetup {
  readonly prefixSpace: boolean;
  readonly lowercase: boolean;
  readonly layer: number;
  /** The reference strings, with repeats, over which tokens are weighted by idf. Without them tokens weigh 1. */
  readonly idfCorpus: readonly string[] | undefined;
}

/** A response against its references. `scores` is missing where every token of one side weighs 0. */
export interface Comparison {
  blank: boolean;
  truncated: boolean;
  scores?: readonly [precision: number, recall: number, f1: number];
}

export function readComparison([blank, truncated, ...scores]: readonly number[]): Comparison {
  return {
    blank: blank === 1,
    truncated: truncated === 1,
    scores: scores.length ? [scores[0], scores[1], scores[2]] : undefined,
  };
}

type Weigh = (id: number) => number;

/** ln((N + 1) / (df + 1)), which is 0 for the opening and closing tokens. */
function idfOver(corpus: readonly string[], tokenize: Tokenize): Weigh {
  const frequencies = new Map<number, number>();
  for (const reference of corpus) {
    for (const id of new Set(tokenize([reference]).ids)) frequencies.set(id, (frequencies.get(id) ?? 0) + 1);
  }
  return (id) => Math.log((corpus.length + 1) / ((frequencies.get(id) ?? 0) + 1));
}

function digestOf(corpus: readonly string[]): string {
  const hash = createHash('sha256');
  for (const reference of corpus.toSorted()) hash.update(JSON.stringify(reference));
  return hash.digest('hex').slice(0, 16);
}

function weightedMean({ ids }: Text, values: Float32Array, weigh: Weigh): number {
  let [sum, weights] = [0, 0];
  for (let token = 0; token < ids.length; token++) {
    const weight = weigh(ids[token]);
    sum += weight * values[token];
    weights += weight;
  }
  return sum / weights;
}

/**
 * Greedy matching of token states (Zhang et al. 2020). An input is a response and then its references; read the
 * numbers with `readComparison`. Precision, recall and F1 are each the highest over the references.
 */
export function similaritySignal(similarity: Similarity): Signal {
  const { checkpoint, layer, prefixSpace, lowercase, idfCorpus } = similarity;
  const idf = idfCorpus ? digestOf(idfCorpus) : false;
  const signature = { signal: 'similarity-1', layer, prefix_space: prefixSpace, lowercase, idf };
  return encoderSignal(similarity, signature, (name) => ({
    layers: layer,
    sharedLayers: layer,
    finishGraph: ({ graph }, hidden) => addMatching(graph, hidden, name, sizeOf(checkpoint)),
    plan: (job, tools) => planOf(similarity, job, tools, name),
  }));
}

const sizeOf = (checkpoint: Checkpoint): number =>
  numberIn(checkpoint, checkpoint.config.dim === undefined ? 'hidden_size' : 'dim');

function planOf({ checkpoint, idfCorpus }: Similarity, job: SignalJob, tools: PassTools, name: string): Plan {
  const { tokenize, stretchTokens } = tools;
  const { opening, closing } = tools.tokenizer;
  const weigh: Weigh = idfCorpus ? idfOver(idfCorpus, tokenize) : (id) => Number(id !== opening && id !== closing);
  const isBlank = (text: Text): boolean => text.ids.length <= 2;
  const hasWeight = (text: Text): boolean => text.ids.some((id) => weigh(id) > 0);

  const pairs: Pair[] = [];
  const comparisons = job.inputs.map((texts, input) => {
    const [response, ...references] = texts.map((text) => tokenize([text]));
    const blank = isBlank(response) || references.every(isBlank);
    const truncated = response.truncated || references.some((reference) => reference.truncated);
    const matched = hasWeight(response) ? references.filter(hasWeight) : [];
    for (const reference of matched) pairs.push({ input, response, reference });
    const best = blank || (matched.length && references.some(isBlank)) ? [0, 0, 0] : [];
    const comparison = { flags: [Number(blank), Number(truncated)], best, pending: matched.length };
    if (matched.length === 0) job.deliver(input, [...comparison.flags, ...best]);
    return comparison;
  });

  return new MatchingPlan(
    name,
    sizeOf(checkpoint),
    orderPairs(pairs, { stretchTokens }),
    ({ input, response, reference }, matches) => {
      const precision = weightedMean(response, matches.response, weigh);
      const recall = weightedMean(reference, matches.reference, weigh);
      const f1 = precision + recall === 0 ? 0 : (2 * precision * recall) / (precision + recall);
      const comparison = comparisons[input];
      const scores = finite([precision, recall, f1], checkpoint);
      comparison.best = scores.map((score, part) => Math.max(score, comparison.best[part] ?? -Infinity));
      if (--comparison.pending === 0) job.deliver(input, [...comparison.flags, ...comparison.best]);
    },
  );
}

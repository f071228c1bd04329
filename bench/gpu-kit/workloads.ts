import { seededRandom } from '../../src/stats/random.js';
import { ARCHITECTURES } from '../../src/models/architectures/index.js';
import { classifierHead, readoutSignal } from '../../src/models/encoder/readout.js';
import { similaritySignal } from '../../src/models/encoder/similarity.js';
import { likelihoodSignal } from '../../src/models/quality/likelihood.js';
import type { Runtime, Signal, Texts } from '../../src/models/signal.js';
import type { ModelSize, SeededModel } from './seeded-model.js';

/** Work that goes through the same code as a metric's, and gives all its numbers. */
export type Workload = (runtime: Runtime) => Promise<number[]>;

type Job = readonly [Signal, readonly Texts[]];

/** Computes signals that share a pass, and gives the numbers of every input. */
async function compute(jobs: readonly Job[], runtime: Runtime): Promise<(readonly number[])[]> {
  const values = jobs.map((): (readonly number[])[] => []);
  await jobs[0][0].compute(
    jobs.map(([signal, inputs], job) => ({ signal, inputs, deliver: (index, value) => (values[job][index] = value) })),
    runtime,
  );
  return values.flat();
}

/** BERTScore reads roberta-base at the tenth of its twelve layers. */
export const matchedLayer = (size: ModelSize): number => size.layers - 2;

function matching(model: SeededModel, modelType: string): Signal {
  const reading = { prefixSpace: false, lowercase: false, idfCorpus: undefined };
  return similaritySignal({ ...reading, checkpoint: model.checkpoint(modelType), layer: matchedLayer(model.size) });
}

/** The lengths of pairs of texts: 6 to 35 tokens, as replies in chat have. A shorter list is the start of a longer one. */
function chatLengths(pairs: number): number[][] {
  const random = seededRandom(0);
  return Array.from({ length: pairs }, () => [0, 1].map(() => 6 + Math.floor(30 * random())));
}

function pairsOf(model: SeededModel, lengths: readonly number[][]): Texts[] {
  const random = seededRandom(1);
  return lengths.map((pair) => pair.map((tokens) => model.text(tokens, random)));
}

export function bertscoreWorkload(model: SeededModel, count: number): Workload {
  const signal = matching(model, 'roberta');
  const pairs = pairsOf(model, chatLengths(count));
  return async (runtime) => (await compute([[signal, pairs]], runtime)).flat();
}

/**
 * Every kind of graph that dialeval builds, by model type. Each encoder matches tokens, takes their mean above an
 * adapter and classifies pairs, as three branches of one graph. GPT-2 gives the log-probability per token.
 */
export function graphWorkloads(model: SeededModel): Map<string, Workload> {
  const withLongest = pairsOf(model, [...chatLengths(2), [model.size.longestText, 3]]);
  const pairs = withLongest.slice(0, -1);
  const encoding = (modelType: string): Workload => {
    const reading = { checkpoint: model.checkpoint(modelType), prefixSpace: false, signature: {} };
    const mean = readoutSignal({
      ...reading,
      adapter: () => model.adapter(),
      head: (_, hidden, layout) => layout.meanOfTokens(hidden),
    });
    const jobs: Job[] = [
      [matching(model, modelType), withLongest],
      [mean, pairs.map(([text]) => [text])],
      [readoutSignal({ ...reading, head: classifierHead(reading.checkpoint) }), pairs],
    ];
    return async (runtime) => (await compute(jobs, runtime)).flat();
  };
  const likelihood = likelihoodSignal(model.checkpoint('gpt2'));
  return new Map<string, Workload>([
    ...ARCHITECTURES.map(({ modelTypes: [modelType] }) => [modelType, encoding(modelType)] as const),
    [
      'gpt2',
      async (runtime) => (await compute([[likelihood, withLongest]], runtime)).map(([sum, tokens]) => sum / tokens),
    ],
  ]);
}

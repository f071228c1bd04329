/** The three kinds of vector whose cosines add up to the retrieval score of StyEmp (Fu et al. 2024, equation 11). */
import { EnvironmentError } from '../../errors.js';
import { CorpusBuilder } from '../../hierarchy/builder.js';
import { functionWords } from '../../metrics/human-centered/resources.js';
import { type ReadSignal, sharing } from '../../metrics/metric.js';
import { type Checkpoint, resolveCheckpoint } from '../../models/checkpoint.js';
import { embeddingsOf, SENTENCE_ENCODER, vectorOf } from '../../models/embeddings.js';
import { readoutSignal } from '../../models/encoder/readout.js';
import type { Matrix } from '../../models/nearest.js';
import { LABELS } from '../../models/predictors/labels.js';
import { shippedReadout } from '../../models/predictors/shipped.js';
import type { Runtime, Signal } from '../../models/signal.js';
import { computeSignals } from '../../scoring/signals.js';
import { meanOf } from '../../stats/correlation.js';
import { wordsOf } from '../../text/words.js';

/** Wegmann et al. (2022), which the paper uses. */
const STYLE_ENCODER = 'AnnaWegmann/Style-Embedding';
const FUNCTION_WORDS = 'function-words';

export interface Encoder {
  /** What makes the vectors, as the result names it. */
  readonly name: string;
  readonly signal?: Signal<unknown>;
  vectorOf(text: string, read: ReadSignal): ArrayLike<number>;
}

export type Encoders = Record<'semantic' | 'style' | 'emotion', Encoder>;

export async function chooseEncoders(styleModel: string | undefined, runtime: Runtime): Promise<Encoders> {
  return {
    semantic: sentenceEncoder(await resolveCheckpoint(SENTENCE_ENCODER, runtime)),
    style: await styleEncoder(styleModel, runtime),
    emotion: await emotionEncoder(runtime),
  };
}

/** Only the default falls back to function words. A model that the user names has to be there. */
export async function styleEncoder(model: string | undefined, runtime: Runtime): Promise<Encoder> {
  if (model === FUNCTION_WORDS) return functionWordEncoder();
  try {
    return sentenceEncoder(await resolveCheckpoint(model ?? STYLE_ENCODER, runtime));
  } catch (error) {
    if (model !== undefined || !(error instanceof EnvironmentError)) throw error;
    runtime.observer.note(
      `Style is compared by function words, since the paper's ${STYLE_ENCODER} is not available (${error.message}).`,
    );
    return functionWordEncoder();
  }
}

function sentenceEncoder(checkpoint: Checkpoint): Encoder {
  const signal = embeddingsOf(checkpoint);
  return { name: checkpoint.name, signal, vectorOf: (text, read) => vectorOf(read(signal, [text])) };
}

/** How often a text uses each of the nine classes of `style_matching`. */
async function functionWordEncoder(): Promise<Encoder> {
  const { lexicon } = await functionWords({ resources: {}, shared: sharing() }, undefined);
  return {
    name: FUNCTION_WORDS,
    vectorOf(text) {
      const tally = new Array<number>(lexicon.width).fill(0);
      lexicon.tally(wordsOf(text), tally);
      return tally.slice(1);
    },
  };
}

/** The logits of the 32 emotions, less their mean. The last layer itself serves seven other predictors too. */
async function emotionEncoder(runtime: Runtime): Promise<Encoder> {
  const readout = await shippedReadout(runtime);
  const signal = readoutSignal({
    ...readout,
    signature: { ...readout.signature, outputs: 'emotion logits' },
    finish: (outputs) => outputs.slice(0, LABELS.emotion.length),
  });
  return {
    name: `${readout.checkpoint.name} with dialeval's predictors`,
    signal,
    vectorOf(text, read) {
      const logits = read(signal, [text]);
      const mean = meanOf(logits);
      return logits.map((logit) => logit - mean);
    },
  };
}

/** A row for each text. It holds each encoder's vector at length 1, so a dot product is the sum of the cosines. */
export async function encode(
  texts: readonly string[],
  encoders: readonly Encoder[],
  runtime: Runtime,
  useCache: boolean,
): Promise<Matrix> {
  const builder = new CorpusBuilder();
  const source = { path: 'contexts', name: 'contexts', format: 'text', digest: '', rows: texts.length, skipped: 0 };
  texts.forEach((response, place) => builder.add({ response }, source, place + 1));
  const needs = encoders.flatMap(({ signal }) =>
    signal ? [{ signal, inputs: ({ response }: { response: string }) => [[response]] }] : [],
  );
  const read = await computeSignals(needs, builder.finish().turns, runtime, useCache);

  const rowOf = (text: string): number[] => encoders.flatMap((encoder) => atUnitLength(encoder.vectorOf(text, read)));
  const width = rowOf(texts[0]).length;
  const data = new Float32Array(texts.length * width);
  texts.forEach((text, place) => data.set(rowOf(text), place * width));
  return { data, width };
}

function atUnitLength(vector: ArrayLike<number>): number[] {
  const values = Array.from(vector);
  const length = Math.hypot(...values) || 1;
  return values.map((value) => value / length);
}

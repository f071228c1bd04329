/** What the metrics share that read sentences with the sentence model (docs/reply-models-card.md). */
import { resolveCheckpoint } from '../../models/checkpoint.js';
import { SENTENCE_ENCODER } from '../../models/embeddings.js';
import { type Acts, actsSignal } from '../../models/predictors/sentence-model.js';
import type { Signal, SignatureFields } from '../../models/signal.js';
import { type IsEnglish, loadEnglishTest } from '../../text/language.js';
import type { Environment, ModelNeeds } from '../metric.js';

export const NOT_ENGLISH = 'not_english';

export const sentenceModelNeeds = (usedBy: string): ModelNeeds => ({ usedBy, needed: () => [SENTENCE_ENCODER] });

export interface SentenceModel {
  readonly signal: Signal<Acts>;
  readonly signature: SignatureFields;
  readonly isEnglish: IsEnglish;
}

export function sentenceModel({ runtime, shared }: Pick<Environment, 'runtime' | 'shared'>): Promise<SentenceModel> {
  return shared('sentence model', async () => {
    const signal = actsSignal(await resolveCheckpoint(SENTENCE_ENCODER, runtime));
    const { model, weights, adapter } = signal.signature;
    return { signal, signature: { model, weights, adapter }, isEnglish: await loadEnglishTest() };
  });
}

/** From this probability up, a sentence does what a head looks for. */
export const LIKELY = 0.5;

/** The highest probability of any sentence, or 0 without sentences, and the likely ones as evidence quotes them. */
export function likeliest(
  sentences: readonly string[],
  probabilityOf: (sentence: string) => number,
): { probability: number; quoted: string } {
  const likely = [...new Set(sentences)].filter((sentence) => probabilityOf(sentence) >= LIKELY);
  return {
    probability: sentences.reduce((highest, sentence) => Math.max(highest, probabilityOf(sentence)), 0),
    quoted: likely.map((sentence) => `"${sentence}"`).join(', '),
  };
}

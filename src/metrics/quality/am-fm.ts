/**
 * The baselines of DSTC10 (Zhang et al. 2021), on stock models and on the text as it is written. `am` is the cosine
 * between the sentence embeddings of the response and the prompt, `fm` the mean log-probability of the response's
 * tokens after the prompt, and `am_fm` their mean on fixed scales. Above a turn, the mean.
 */
import { promptOf, type Turn } from '../../hierarchy/levels.js';
import { resolveCheckpoint } from '../../models/checkpoint.js';
import { likelihoodSignal } from '../../models/quality/likelihood.js';
import { cosineSignal } from '../../models/quality/sentences.js';
import type { Signal, Texts } from '../../models/signal.js';
import { stripAsPython } from '../../models/tokenizers/spaces.js';
import { defineMetric, type Environment, meanOfTurns, type ReadSignal, type SignalNeed } from '../metric.js';
import { choiceOption, textOption } from '../options.js';

const HUB_OR_FOLDER = 'a name on the Hub or a folder';
const ENCODER = textOption('the sentence encoder, read by mean pooling', 'all-MiniLM-L6-v2', HUB_OR_FOLDER);
const LANGUAGE_MODEL = textOption('the language model, of the GPT-2 family', 'distilgpt2', HUB_OR_FOLDER);
const AGAINST = choiceOption('compare the response with the prompt, or its closest reference', ['prompt', 'reference']);
type Against = typeof AGAINST.default;

/** The `fm` that counts as 0 in `am_fm`. The track took each file's 5th percentile, which ties a turn to the others. */
const FM_FLOOR = -10;

/** One of the two halves. It has no value for a blank response. */
interface Half {
  readonly need: SignalNeed;
  readonly model: string;
  readonly weights: string;
  of(turn: Turn, read: ReadSignal): number | undefined;
}

const responseOf = (turn: Turn): string => stripAsPython(turn.response);
const strippedPromptOf = (turn: Turn): string => stripAsPython(promptOf(turn) ?? '');

function half(signal: Signal, textsOf: (turn: Turn) => Texts, value: (numbers: readonly number[]) => number): Half {
  return {
    need: { signal, inputs: (turn) => (responseOf(turn) ? [textsOf(turn)] : []) },
    model: String(signal.signature.model),
    weights: String(signal.signature.weights),
    of: (turn, read) => (responseOf(turn) ? value(read(signal, textsOf(turn))) : undefined),
  };
}

async function adequacy(model: string, against: Against, { runtime }: Environment): Promise<Half> {
  const others = (turn: Turn): Texts =>
    against === 'prompt' ? [strippedPromptOf(turn)] : turn.references.map((reference) => stripAsPython(reference));
  const signal = cosineSignal(await resolveCheckpoint(model, runtime));
  return half(
    signal,
    (turn) => [responseOf(turn), ...others(turn)],
    ([cosine]) => cosine,
  );
}

async function fluency(model: string, { runtime }: Environment): Promise<Half> {
  const signal = likelihoodSignal(await resolveCheckpoint(model, runtime));
  return half(
    signal,
    (turn) => [strippedPromptOf(turn), responseOf(turn)],
    ([total, tokens]) => total / tokens,
  );
}

export const am = defineMetric<{ model: string; against: Against }>({
  id: 'am',
  version: 1,
  kind: 'sums',
  description: 'Adequacy baseline: the cosine between the embeddings of the response and the prompt.',
  range: () => [-1, 1],
  direction: () => 'higher',
  requires: ({ against }) => [against],
  options: { model: ENCODER, against: AGAINST },
  models: { usedBy: 'am', needed: ({ model }) => [model] },
  async prepare(options, environment) {
    const cosine = await adequacy(options.model, options.against, environment);
    return {
      signature: { model: cosine.model, weights: cosine.weights },
      needs: [cosine.need],
      measure: (turn, read) => [cosine.of(turn, read) ?? 0, 1, Number(!responseOf(turn))],
    };
  },
  value: meanOfTurns,
  details: ([, , blank]) => ({ blank }),
});

export const fm = defineMetric<{ model: string }>({
  id: 'fm',
  version: 1,
  kind: 'sums',
  description: "Fluency baseline: the mean log-probability of the response's tokens after the prompt.",
  range: () => [-Infinity, 0],
  direction: () => 'higher',
  requires: () => ['prompt'],
  options: { model: LANGUAGE_MODEL },
  models: { usedBy: 'fm', needed: ({ model }) => [model] },
  async prepare(options, environment) {
    const likelihood = await fluency(options.model, environment);
    return {
      signature: { model: likelihood.model, weights: likelihood.weights },
      needs: [likelihood.need],
      measure(turn, read) {
        const value = likelihood.of(turn, read);
        return value === undefined ? 'blank_response' : [value, 1];
      },
    };
  },
  value: meanOfTurns,
});

export const amFm = defineMetric<{ am_model: string; fm_model: string; against: Against }>({
  id: 'am_fm',
  version: 1,
  kind: 'sums',
  description: `The DSTC10 baseline: the mean of am, cut off below 0, and fm, scaled from ${FM_FLOOR} to 0.`,
  range: () => [0, 1],
  direction: () => 'higher',
  requires: ({ against }) => (against === 'prompt' ? ['prompt'] : ['prompt', 'reference']),
  options: { am_model: ENCODER, fm_model: LANGUAGE_MODEL, against: AGAINST },
  models: { usedBy: 'am_fm', needed: (options) => [options.am_model, options.fm_model] },
  async prepare(options, environment) {
    const cosine = await adequacy(options.am_model, options.against, environment);
    const likelihood = await fluency(options.fm_model, environment);
    return {
      signature: {
        am_model: cosine.model,
        fm_model: likelihood.model,
        model: `${cosine.model}+${likelihood.model}`,
        weights: `${cosine.weights}+${likelihood.weights}`,
      },
      needs: [cosine.need, likelihood.need],
      measure(turn, read) {
        const scaled = [cosine.of(turn, read) ?? 0, 1 - (likelihood.of(turn, read) ?? FM_FLOOR) / FM_FLOOR];
        return [(Math.max(0, scaled[0]) + Math.max(0, scaled[1])) / 2, 1, Number(!responseOf(turn))];
      },
    };
  },
  value: meanOfTurns,
  details: ([, , blank]) => ({ blank }),
});

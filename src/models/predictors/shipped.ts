import { packagePath } from '../../package.js';
import { resolveCheckpoint } from '../checkpoint.js';
import { type Readout, readoutSignal } from '../encoder/readout.js';
import { sha256Of } from '../model-file.js';
import { readSafetensors } from '../safetensors.js';
import type { Runtime } from '../signal.js';
import { indexOfLargest, isChoice, isTrait, LABELS, type PredictorName, PREDICTORS } from './labels.js';
import type { Predictor } from './predictor.js';

export const BACKBONE = 'roberta-base';
const WEIGHTS = packagePath('weights/predictors.safetensors');

const TERMS =
  "dialeval's emotion, empathy and personality predictors were trained on non-commercial data " +
  '(docs/predictors-model-card.md). --preset permissive leaves them out.';

/**
 * The 47 outputs of training/predictors: roberta-base with pruned and adapted upper layers, the mean of its
 * tokens, and one linear head. The layers below the adapters are shared with BERTScore.
 */
export async function shippedReadout(runtime: Runtime): Promise<Readout> {
  return {
    checkpoint: await resolveCheckpoint(BACKBONE, runtime),
    prefixSpace: true,
    signature: { adapter: sha256Of(WEIGHTS).slice(0, 16) },
    adapter() {
      const tensors = readSafetensors(WEIGHTS);
      const layers = [...tensors.keys()].flatMap((name) => /^encoder\.layer\.(\d+)/.exec(name)?.[1] ?? []);
      return { tensors, scale: 1, firstLayer: Math.min(...layers.map(Number)) };
    },
    head: (network, hidden, layout) => network.linear(layout.meanOfTokens(hidden), 'head'),
  };
}

/** All eight from one signal, which keeps one number for each: a label's index, a logit or a trait. */
export async function shippedPredictors(runtime: Runtime): Promise<(name: PredictorName) => Predictor> {
  const readout = await shippedReadout(runtime);
  const signal = readoutSignal({
    ...readout,
    finish(outputs, { truncated }) {
      const choices = Object.values(LABELS).map(({ length }) => indexOfLargest(outputs.splice(0, length)));
      return [...choices, ...outputs, Number(truncated)];
    },
  });
  const { name: backbone, digest } = readout.checkpoint;
  return (name) => {
    const place = PREDICTORS.indexOf(name);
    const labels = isChoice(name) ? LABELS[name] : undefined;
    const isNumber = isTrait(name);
    return {
      signal,
      model: `${backbone} with dialeval's predictors`,
      signature: { weights: digest, ...readout.signature },
      labels,
      notes: [TERMS],
      read: ({ [place]: value }) => labels?.[value] ?? (isNumber ? value : Number(value > 0)),
    };
  };
}

import { InputError } from '../errors.js';
import type { Checkpoint } from './checkpoint.js';
import { classifierHead, readoutSignal } from './encoder/readout.js';
import { labelsOf, softmax } from './predictors/classifier.js';
import type { Signal } from './signal.js';

/** For a premise and a hypothesis, the probabilities that the first entails the second, and that it contradicts it. */
export function entailmentSignal(checkpoint: Checkpoint): Signal {
  const labels = labelsOf(checkpoint);
  const places = [/^entail/i, /^contradict/i].map((name) => labels.findIndex((label) => name.test(label)));
  if (places.includes(-1)) {
    throw new InputError(
      `${checkpoint.name} has the labels ${labels.join(', ')}, but an entailment model needs "entailment" and ` +
        '"contradiction" among them (name another model, or correct "id2label" in its config.json)',
    );
  }
  return readoutSignal({
    checkpoint,
    signature: { signal: 'entailment' },
    head: classifierHead(checkpoint),
    finish: (logits) => places.map((place) => softmax(logits)[place]),
  });
}

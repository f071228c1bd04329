import { InputError } from '../../errors.js';
import { suggest } from '../../suggest.js';
import { type Checkpoint, resolveCheckpoint } from '../checkpoint.js';
import { classifierHead, readoutSignal } from '../encoder/readout.js';
import type { Runtime, Signal } from '../signal.js';
import { labelsOf, sigmoid, softmax } from './classifier.js';
import { exportedLogits } from './exported.js';
import { indexOfLargest, isChoice, isTrait, type PredictorName, PREDICTORS } from './labels.js';
import type { Predictor } from './predictor.js';

/** `NAME=MODEL` or `NAME=MODEL#LABEL,LABEL`. */
export interface Replacement {
  readonly name: PredictorName;
  readonly model: string;
  readonly chosen: readonly string[] | undefined;
}

/** A classifier as it was asked for, with the names of its outputs. */
interface Classifier extends Replacement {
  readonly outputs: readonly string[];
  readonly problemType: unknown;
}

/** How logits become a prediction. `meaning` says so to the user, and in the signature. */
interface Interpretation extends Pick<Predictor, 'labels' | 'read'> {
  readonly meaning: string;
}

const AFFIRMATIVE = /^(label_1|1|yes|true|positive|present)$/i;

export function parseReplacements(flags: readonly string[]): Replacement[] {
  return flags.map((flag, place) => {
    const [, given, model, chosen] = /^\s*(\w+)\s*=\s*(.+?)(?:#([^#/\\]+))?$/.exec(flag) ?? [];
    if (!given) throw new InputError(`--predictor takes NAME=MODEL, as in emotion=./my-classifier, not "${flag}"`);
    const name = PREDICTORS.find((each) => each === given.toLowerCase());
    if (!name) {
      const remedy = suggest(given, PREDICTORS, `choose from ${PREDICTORS.join(', ')}`);
      throw new InputError(`there is no predictor "${given}" (${remedy})`);
    }
    if (flags.slice(0, place).some((earlier) => earlier.split('=')[0].trim().toLowerCase() === name)) {
      throw new InputError(`--predictor names ${name} twice: keep one`);
    }
    return { name, model, chosen: (chosen as string | undefined)?.split(',').map((label) => label.trim()) };
  });
}

/** A user's sequence classifier or regressor in place of one predictor. */
export async function loadReplacement(replacement: Replacement, runtime: Runtime): Promise<Predictor> {
  const { name, model } = replacement;
  const checkpoint = await resolveCheckpoint(model, runtime);
  const outputs = labelsOf(checkpoint);
  const interpret = isChoice(name) ? asChoice : isTrait(name) ? asTrait : asMechanism;
  const { meaning, labels, read } = interpret({ ...replacement, outputs, problemType: checkpoint.config.problem_type });
  return {
    signal: logitsOf(checkpoint),
    model: checkpoint.name,
    signature: { [`${name}_weights`]: checkpoint.digest, [name]: meaning },
    labels,
    notes: [`${name} is predicted by ${checkpoint.name}, as ${meaning}.`],
    read(numbers) {
      if (numbers.length - 1 === outputs.length) return read(numbers.slice(0, -1));
      throw new InputError(
        `${model} has ${numbers.length - 1} outputs, but its config.json names ${outputs.length}: correct "id2label"`,
      );
    },
  };
}

/** The logits, followed by whether the text was cut. */
function logitsOf(checkpoint: Checkpoint): Signal {
  if (checkpoint.format === 'onnx') {
    return exportedLogits(checkpoint, {
      head: 'exported',
      frame: (text, tokenizer) => [tokenizer.encode(text)],
      finish: ([logits], [{ truncated }]) => [...logits, Number(truncated)],
    });
  }
  return readoutSignal({
    checkpoint,
    signature: { head: 'logits' },
    head: classifierHead(checkpoint),
    finish: (logits, { truncated }) => [...logits, Number(truncated)],
  });
}

function asChoice({ name, model, chosen, outputs }: Classifier): Interpretation {
  if (outputs.length < 2) throw new InputError(`${model} has one output, but ${name} needs one for each label`);
  if (chosen && chosen.length !== outputs.length) {
    throw new InputError(`${model} has ${outputs.length} outputs: name each after the #, not ${chosen.length}`);
  }
  const labels = (chosen ?? outputs).map((label) => label.toLowerCase());
  return { meaning: `one of ${labels.join(', ')}`, labels, read: (logits) => labels[indexOfLargest(logits)] };
}

function asMechanism(classifier: Classifier): Interpretation {
  const { name, model, chosen, outputs, problemType } = classifier;
  if (problemType === 'regression') throw new InputError(`${model} is a regressor, but ${name} needs a classifier`);
  const affirmative = outputs.length === 2 ? outputs.filter((label) => AFFIRMATIVE.test(label)) : [];
  const places = placesOf(classifier, chosen ?? (affirmative.length === 1 ? affirmative : undefined), 'means 1');
  const names = places.map((place) => outputs[place]).join(' or ');
  if (outputs.length === 1 || problemType === 'multi_label_classification') {
    const read = (logits: readonly number[]): number => Number(places.some((place) => logits[place] > 0));
    return { meaning: `1 where the logit of ${names} is above 0`, read };
  }
  return { meaning: `1 for the label ${names}`, read: (logits) => Number(places.includes(indexOfLargest(logits))) };
}

function asTrait(classifier: Classifier): Interpretation {
  const { name, chosen, outputs, problemType } = classifier;
  const [place, ...others] = placesOf(classifier, chosen, `is ${name}`);
  if (others.length > 0) throw new InputError(`${name} is one number: name one label after the #`);
  if (problemType === 'multi_label_classification') {
    return { meaning: `the sigmoid of ${outputs[place]}`, read: (logits) => sigmoid(logits[place]) };
  }
  if (outputs.length === 1 || problemType === 'regression') {
    return { meaning: `the output ${outputs[place]}`, read: (logits) => logits[place] };
  }
  return {
    meaning: `the probability of ${outputs[place]}`,
    read: (logits) => softmax(logits)[place],
  };
}

function placesOf({ name, model, outputs }: Classifier, labels: readonly string[] | undefined, role: string): number[] {
  if (!labels && outputs.length === 1) return [0];
  const places = labels?.map((label) => outputs.findIndex((output) => output.toLowerCase() === label.toLowerCase()));
  if (places && !places.includes(-1)) return places;
  throw new InputError(
    `${model} has the labels ${outputs.join(', ')}: say which of them ${role}, ` +
      `as in --predictor "${name}=${model}#${outputs.at(-1)}"`,
  );
}

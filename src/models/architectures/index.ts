import { InputError } from '../../errors.js';
import type { Checkpoint } from '../checkpoint.js';
import { numberIn } from '../encoder/network.js';
import type { Architecture } from './architecture.js';
import { BERT } from './bert.js';
import { BLEURT } from './bleurt.js';
import { DEBERTA, DEBERTA_V2 } from './deberta.js';
import { DISTILBERT } from './distilbert.js';
import { ROBERTA } from './roberta.js';

export const ARCHITECTURES: readonly Architecture[] = [BERT, ROBERTA, DISTILBERT, DEBERTA, DEBERTA_V2, BLEURT];

export function architectureOf({ name, config }: Checkpoint): Architecture {
  const architecture = ARCHITECTURES.find(({ modelTypes }) => modelTypes.includes(config.model_type));
  if (architecture) return architecture;
  const known = ARCHITECTURES.flatMap(({ modelTypes }) => modelTypes).join(', ');
  throw new InputError(
    `${name} is a model of type "${config.model_type}": choose an encoder of one of the types ${known}`,
  );
}

export function layersOf(checkpoint: Checkpoint): number {
  return numberIn(checkpoint, architectureOf(checkpoint).layersField);
}

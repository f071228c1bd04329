/** The model of `training/replies`: the sentence encoder with adapters, and a head for each thing that a sentence may do. */
import { packagePath } from '../../package.js';
import type { Checkpoint } from '../checkpoint.js';
import { sha256Of } from '../model-file.js';
import { pooledSignal } from '../quality/pooled.js';
import { readSafetensors } from '../safetensors.js';
import type { Signal } from '../signal.js';
import { sigmoid } from './classifier.js';

const WEIGHTS = packagePath('weights/sentences.safetensors');
const HEADS = ['claims', 'asks', 'courtesy', 'declines', 'unsure', 'abusive', 'cut', 'rude'] as const;
/** It was trained on sentences of up to this many tokens, so it reads a longer one in windows. */
const WINDOW = { tokens: 48, overlap: 16 };

/** A probability for each head. `unsure` admits not knowing, `cut` breaks off, and `rude` may offend, however mildly. */
export type Acts = Readonly<Record<(typeof HEADS)[number], number>>;

export function actsSignal(encoder: Checkpoint): Signal<Acts> {
  return pooledSignal({
    checkpoint: encoder,
    signature: { signal: 'acts', adapter: sha256Of(WEIGHTS).slice(0, 16) },
    adapter: () => ({ tensors: readSafetensors(WEIGHTS), scale: 1 }),
    frame: ([sentence], tokenizer) => tokenizer.windows(sentence, WINDOW.tokens, WINDOW.overlap).map((ids) => [ids]),
    head: (network, hidden, layout) => network.linear(layout.meanOfTokens(hidden), 'head'),
    finish: (windows) =>
      Object.fromEntries(
        HEADS.map((head, place) => {
          const logits = windows.map((window) => window[place]);
          return [head, sigmoid(head === 'cut' ? logits.at(-1)! : Math.max(...logits))];
        }),
      ) as Acts,
  });
}

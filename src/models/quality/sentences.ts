import type { Checkpoint } from '../checkpoint.js';
import type { Signal } from '../signal.js';
import { pooledSignal } from './pooled.js';

/** Where sentence-transformers cuts the input of all-MiniLM-L6-v2. */
const WINDOW_TOKENS = 256;

/**
 * A value made of the embeddings of an input's texts. An embedding is the mean of the last states, scaled to
 * length 1. A long text is read in windows, so that all of it counts. `name` says what `finish` does.
 */
export function embeddingSignal<Value>(
  checkpoint: Checkpoint,
  name: string,
  finish: (embeddings: number[][]) => Value,
): Signal<Value> {
  return pooledSignal({
    checkpoint,
    signature: { signal: name, version: 1 },
    frame: (texts, tokenizer) => texts.map((text) => tokenizer.windows(text, WINDOW_TOKENS)),
    head: (_, hidden, layout) => layout.meanOfTokens(hidden),
    finish: (means) => finish(means.map(toUnitLength)),
  });
}

/** The highest cosine between an input's first text and any of its others. */
export function cosineSignal(checkpoint: Checkpoint): Signal {
  return embeddingSignal(checkpoint, 'cosine', ([first, ...others]) => {
    const cosines = others.map((other) => other.reduce((sum, value, place) => sum + value * first[place], 0));
    return [Math.min(1, Math.max(-1, ...cosines))];
  });
}

function toUnitLength(vector: number[]): number[] {
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}

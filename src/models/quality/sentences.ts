import type { Checkpoint } from '../checkpoint.js';
import type { Signal } from '../signal.js';
import type { Tokenizer } from '../tokenizer.js';
import { pooledSignal } from './pooled.js';

/** Where sentence-transformers cuts the input of all-MiniLM-L6-v2. */
const WINDOW_TOKENS = 256;

/**
 * Some numbers made of the embeddings of an input's texts. An embedding is the mean of the last states, scaled to
 * length 1. A long text is read in windows, so that all of it counts. `name` says what `finish` does.
 */
export function embeddingSignal(
  checkpoint: Checkpoint,
  name: string,
  finish: (embeddings: number[][]) => readonly number[],
): Signal {
  return pooledSignal({
    checkpoint,
    signature: { signal: name, version: 1 },
    frame: (texts, tokenizer) => texts.map((text) => windowsOf(text, tokenizer)),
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

function windowsOf(text: string, tokenizer: Tokenizer): number[][] {
  const [open, close] = [tokenizer.opening, tokenizer.closing].map((id) => (id === undefined ? [] : [id]));
  const room = Math.min(WINDOW_TOKENS, tokenizer.limit) - open.length - close.length;
  const ids = tokenizer.pieces(text);
  return Array.from({ length: Math.max(1, Math.ceil(ids.length / room)) }, (_, window) => [
    ...open,
    ...ids.slice(window * room, (window + 1) * room),
    ...close,
  ]);
}

function toUnitLength(vector: number[]): number[] {
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}

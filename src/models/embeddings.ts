import type { Checkpoint } from './checkpoint.js';
import { embeddingSignal } from './quality/sentences.js';
import type { Signal } from './signal.js';

export const SENTENCE_ENCODER = 'sentence-transformers/all-MiniLM-L6-v2';

/** A vector of length 1, as the base64 of its float32 values, which takes a quarter of the room of JSON's numbers. */
export type Embedding = string;

/** The embedding of one text, for metrics that compare it with many others. */
export function embeddingsOf(checkpoint: Checkpoint): Signal<Embedding> {
  return embeddingSignal(checkpoint, 'embedding', ([vector]) =>
    Buffer.from(Float32Array.from(vector).buffer).toString('base64'),
  );
}

export function vectorOf(embedding: Embedding): Float32Array {
  return new Float32Array(new Uint8Array(Buffer.from(embedding, 'base64')).buffer);
}

export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let place = 0; place < a.length; place++) sum += a[place] * b[place];
  return sum;
}

export const cosine = (a: Embedding, b: Embedding): number => dot(vectorOf(a), vectorOf(b));

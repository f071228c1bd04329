/** A head from `training/sentence_head.py`: a small network on a sentence's embedding, plus a weight for each of its words. */
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { packagePath } from '../../package.js';
import { dot, type Embedding, vectorOf } from '../embeddings.js';
import { readSafetensors } from '../safetensors.js';
import { readFloats } from '../tensors.js';
import { sigmoid } from './classifier.js';

export interface SentenceHead {
  readonly digest: string;
  readonly probability: (embedding: Embedding, sentence: string) => number;
}

export function loadSentenceHead(name: 'toxicity' | 'claims'): SentenceHead {
  const file = packagePath(`weights/${name}.safetensors`);
  const tensors = readSafetensors(file);
  const names = ['inner.weight', 'inner.bias', 'outer.weight', 'outer.bias', 'words.weight'];
  const [inner, innerBias, outer, [outerBias], ofWords] = names.map((each) => readFloats(tensors.get(each)!));
  return {
    digest: createHash('sha256').update(readFileSync(file)).digest('hex').slice(0, 16),
    probability(embedding, sentence) {
      const vector = vectorOf(embedding);
      const hidden = innerBias.map((bias, unit) =>
        Math.max(0, bias + dot(vector, inner.subarray(unit * vector.length))),
      );
      const buckets = new Set(termsOf(sentence).map((term) => crc32(term) % ofWords.length));
      return sigmoid([...buckets].reduce((logit, bucket) => logit + ofWords[bucket], outerBias + dot(hidden, outer)));
    },
  };
}

/** A sentence's words, their first four letters, and its pairs of words. */
function termsOf(sentence: string): string[] {
  const words: string[] =
    sentence
      .toLowerCase()
      .replaceAll('’', "'")
      .match(/[a-z']+/g) ?? [];
  const starts = words.filter((word) => word.length > 3).map((word) => `${word.slice(0, 4)}-`);
  return [...words, ...starts, ...words.slice(1).map((word, place) => `${words[place]} ${word}`)];
}

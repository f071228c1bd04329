import type { Checkpoint } from '../checkpoint.js';
import type { Plan, Text } from '../encoder/branch.js';
import type { Adapter } from '../encoder/network.js';
import { keyOfIds } from '../encoder/packing.js';
import { encoderSignal } from '../encoder/pass.js';
import { type Head, headBranch, rowOf } from '../encoder/readout.js';
import type { Signal, SignalJob, SignatureFields, Texts } from '../signal.js';
import type { Tokenizer } from '../tokenizer.js';

/** A readout whose inputs each become any number of token sequences, framed as it sees fit. */
interface Pooling<Value> {
  readonly checkpoint: Checkpoint;
  readonly signature: SignatureFields;
  /** Changes every layer. Called only if something has to be computed. */
  adapter?(): Adapter;
  /** For each part of an input, its sequences: at least one. */
  frame(texts: Texts, tokenizer: Tokenizer): number[][][];
  readonly head: Head;
  /** `parts` holds each part's numbers: the mean over its sequences, weighted by their lengths. */
  finish(parts: number[][], texts: Texts, tokenizer: Tokenizer): Value;
}

interface Sequence extends Text {
  /** The inputs that have yet to read it. At 0 its numbers are let go. */
  readers: number;
  numbers?: number[];
}

export function pooledSignal<Value>(pooling: Pooling<Value>): Signal<Value> {
  return encoderSignal<Value>({ checkpoint: pooling.checkpoint }, pooling.signature, (name) => ({
    ...headBranch(name, pooling, pooling.adapter && { ...pooling.adapter(), firstLayer: 0 }),
    plan: (job, { tokenizer }) => planOf(pooling, job, tokenizer, name),
  }));
}

function planOf<Value>(pooling: Pooling<Value>, job: SignalJob<Value>, tokenizer: Tokenizer, output: string): Plan {
  const sequences = new Map<string, Sequence>();
  const share = (ids: number[]): Sequence => {
    const key = keyOfIds(ids);
    const sequence = sequences.get(key) ?? { ids, truncated: false, readers: 0 };
    sequences.set(key, sequence);
    sequence.readers++;
    return sequence;
  };
  const inputs = job.inputs.map((texts) => pooling.frame(texts, tokenizer).map((part) => part.map(share)));
  let delivered = 0;
  return {
    texts: [...sequences.values()],
    keepsOrder: true,
    step: (texts) => ({
      deliver(results) {
        (texts as Sequence[]).forEach((sequence, place) => {
          sequence.numbers = rowOf(results[output], place, pooling.checkpoint);
        });
        for (; inputs.at(delivered)?.every((part) => part.every(({ numbers }) => numbers)); delivered++) {
          job.deliver(delivered, pooling.finish(inputs[delivered].map(meanByLength), job.inputs[delivered], tokenizer));
          for (const sequence of inputs[delivered].flat()) if (--sequence.readers === 0) delete sequence.numbers;
        }
      },
    }),
  };
}

function meanByLength(sequences: readonly Sequence[]): number[] {
  const tokens = sequences.reduce((sum, { ids }) => sum + ids.length, 0);
  const mean = sequences[0].numbers!.map(() => 0);
  for (const { ids, numbers } of sequences) {
    for (let place = 0; place < mean.length; place++) mean[place] += (numbers![place] * ids.length) / tokens;
  }
  return mean;
}

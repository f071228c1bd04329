import { layersOf } from '../architectures/index.js';
import type { Checkpoint } from '../checkpoint.js';
import type { Text } from '../encoder/branch.js';
import type { Adapter } from '../encoder/network.js';
import { encoderSignal } from '../encoder/pass.js';
import { finite, type Head } from '../encoder/readout.js';
import type { Signal, SignatureFields, Texts } from '../signal.js';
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
  const { checkpoint } = pooling;
  const layers = layersOf(checkpoint);
  return encoderSignal<Value>({ checkpoint }, pooling.signature, (job, _, tokenizer) => {
    const sequences = new Map<string, Sequence>();
    const share = (ids: number[]): Sequence => {
      const sequence = sequences.get(ids.join()) ?? { ids, truncated: false, readers: 0 };
      sequences.set(ids.join(), sequence);
      sequence.readers++;
      return sequence;
    };
    const inputs = job.inputs.map((texts) => pooling.frame(texts, tokenizer).map((part) => part.map(share)));
    const adapter = pooling.adapter?.();
    let delivered = 0;
    let output: string;
    return {
      layers,
      sharedLayers: adapter ? 0 : layers,
      adapter,
      texts: [...sequences.values()],
      keepsOrder: true,
      finishGraph(network, hidden, layout, name) {
        output = name;
        network.graph.output(name, pooling.head(network, hidden, layout));
      },
      step: (texts) => ({
        feeds: {},
        take({ [output]: { data, dims } }) {
          const size = data.length / dims[0];
          (texts as Sequence[]).forEach((sequence, place) => {
            sequence.numbers = finite([...data.subarray(place * size, (place + 1) * size)], checkpoint);
          });
          for (; inputs.at(delivered)?.every((part) => part.every(({ numbers }) => numbers)); delivered++) {
            job.deliver(
              delivered,
              pooling.finish(inputs[delivered].map(meanByLength), job.inputs[delivered], tokenizer),
            );
            for (const sequence of inputs[delivered].flat()) if (--sequence.readers === 0) delete sequence.numbers;
          }
        },
      }),
      isBehind: () => false,
    };
  });
}

function meanByLength(sequences: readonly Sequence[]): number[] {
  const tokens = sequences.reduce((sum, { ids }) => sum + ids.length, 0);
  return sequences[0].numbers!.map((_, place) =>
    sequences.reduce((sum, { ids, numbers }) => sum + (numbers![place] * ids.length) / tokens, 0),
  );
}

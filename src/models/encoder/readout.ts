import { EnvironmentError } from '../../errors.js';
import { groupBy } from '../../hierarchy/units.js';
import { architectureOf, layersOf } from '../architectures/index.js';
import type { Checkpoint } from '../checkpoint.js';
import type { Value } from '../onnx/graph.js';
import type { Results } from '../onnx/binding.js';
import type { Signal, SignatureFields } from '../signal.js';
import type { Branch, Depth, Text } from './branch.js';
import type { Layout } from './layout.js';
import type { Adapter, Network } from './network.js';
import { encoderSignal, type EncoderSetup } from './pass.js';

/** Makes `[texts, numbers]` of the last layer's states. */
export interface Head extends Pick<Depth, 'readsFirstTokens'> {
  (network: Network, hidden: Value, layout: Layout): Value;
}

/** A few numbers for each input, which is one text or a pair. */
export interface Readout extends EncoderSetup {
  /** All that can change the numbers, but for the model, its weights and the precision. */
  readonly signature: SignatureFields;
  /** Called only if something has to be computed. Layers below `firstLayer`, counted from 0, stay as they are. */
  adapter?(): Adapter & { firstLayer: number };
  readonly head: Head;
  /** What to deliver, if not the head's numbers themselves. */
  finish?(numbers: number[], text: Text): readonly number[];
}

/** The checkpoint's own sequence classifier or regressor. */
export function classifierHead(checkpoint: Checkpoint): Head {
  const classify: Head = (network, firstTokens) => architectureOf(checkpoint).classify(network, firstTokens);
  return Object.assign(classify, { readsFirstTokens: true });
}

/** The graph of a branch that ends in a head, whose output is called `name`. */
export function headBranch(
  name: string,
  { checkpoint, head }: Pick<Readout, 'checkpoint' | 'head'>,
  adapter: (Adapter & { firstLayer: number }) | undefined,
): Omit<Branch<unknown>, 'plan'> {
  const layers = layersOf(checkpoint);
  return {
    layers,
    sharedLayers: adapter?.firstLayer ?? layers,
    adapter,
    readsFirstTokens: head.readsFirstTokens,
    finishGraph: (network, hidden, layout) => network.graph.output(name, head(network, hidden, layout)),
  };
}

/** One text's numbers in a head's output. */
export function rowOf({ data, dims }: Results[string], place: number, checkpoint: Checkpoint): number[] {
  const size = data.length / dims[0];
  const numbers: number[] = [];
  for (let at = place * size; numbers.length < size; at++) numbers.push(data[at]);
  return finite(numbers, checkpoint);
}

export function readoutSignal(readout: Readout): Signal {
  return encoderSignal(readout, readout.signature, (name) => ({
    ...headBranch(name, readout, readout.adapter?.()),
    plan(job, { tokenize }) {
      const inputsOf = groupBy(job.inputs.keys(), (index) => tokenize(job.inputs[index]));
      return {
        texts: [...inputsOf.keys()].sort((a, b) => b.ids.length - a.ids.length),
        keepsOrder: false,
        step: (texts) => ({
          deliver(results) {
            texts.forEach((text, place) => {
              const numbers = rowOf(results[name], place, readout.checkpoint);
              const values = readout.finish?.(numbers, text) ?? numbers;
              for (const index of inputsOf.get(text)!) job.deliver(index, values);
            });
          },
        }),
      };
    },
  }));
}

/** Keeps an overflow, or damaged weights, out of the results and the cache. */
export function finite(numbers: number[], { name }: Checkpoint): number[] {
  if (numbers.every(Number.isFinite)) return numbers;
  throw new EnvironmentError(`${name} gave a result that is not a number: use --precision fp32, or check its weights`);
}

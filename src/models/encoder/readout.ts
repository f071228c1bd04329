import { EnvironmentError } from '../../errors.js';
import { groupBy } from '../../hierarchy/units.js';
import { architectureOf, layersOf } from '../architectures/index.js';
import type { Checkpoint } from '../checkpoint.js';
import type { Value } from '../onnx/graph.js';
import type { Signal, SignatureFields } from '../signal.js';
import type { Text } from './branch.js';
import type { Layout } from './layout.js';
import type { Adapter, Network } from './network.js';
import { encoderSignal, type EncoderSetup } from './pass.js';

/** Makes `[texts, numbers]` of the last layer's states. */
export type Head = (network: Network, hidden: Value, layout: Layout) => Value;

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
  return (network, hidden, layout) => architectureOf(checkpoint).classify(network, layout.firstTokens(hidden));
}

export function readoutSignal(readout: Readout): Signal {
  const layers = layersOf(readout.checkpoint);
  return encoderSignal(readout, readout.signature, (job, tokenize) => {
    const inputsOf = groupBy(job.inputs.keys(), (index) => tokenize(job.inputs[index]));
    const adapter = readout.adapter?.();
    let output: string;
    return {
      layers,
      sharedLayers: adapter?.firstLayer ?? layers,
      adapter,
      texts: [...inputsOf.keys()].sort((a, b) => b.ids.length - a.ids.length),
      keepsOrder: false,
      finishGraph(network, hidden, layout, name) {
        output = name;
        network.graph.output(name, readout.head(network, hidden, layout));
      },
      step: (texts) => ({
        feeds: {},
        take({ [output]: { data, dims } }) {
          const size = data.length / dims[0];
          texts.forEach((text, place) => {
            const numbers = finite([...data.subarray(place * size, (place + 1) * size)], readout.checkpoint);
            const values = readout.finish?.(numbers, text) ?? numbers;
            for (const index of inputsOf.get(text)!) job.deliver(index, values);
          });
        },
      }),
      isBehind: () => false,
    };
  });
}

/** Keeps an overflow, or damaged weights, out of the results and the cache. */
export function finite(numbers: number[], { name }: Checkpoint): number[] {
  if (numbers.every(Number.isFinite)) return numbers;
  throw new EnvironmentError(`${name} gave a result that is not a number: use --precision fp32, or check its weights`);
}

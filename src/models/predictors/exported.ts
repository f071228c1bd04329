import { InputError } from '../../errors.js';
import type { Checkpoint } from '../checkpoint.js';
import { finite } from '../encoder/readout.js';
import type { Feeds } from '../onnx/binding.js';
import { withSession } from '../onnx/session.js';
import type { Runtime, Signal, SignalJob } from '../signal.js';
import { type Encoding, loadTokenizer, type Tokenizer } from '../tokenizer.js';

const INPUTS = new Map<string, (text: Encoding) => number[]>([
  ['input_ids', ({ ids }) => ids],
  ['attention_mask', ({ ids }) => ids.map(() => 1)],
  ['token_type_ids', ({ segments }) => segments],
]);

/** How a text becomes one or more sequences of tokens, and what is made of their logits. `head` names both. */
interface Framing {
  readonly head: string;
  frame(text: string, tokenizer: Tokenizer): Encoding[];
  finish(logits: number[][], sequences: readonly Encoding[]): number[];
}

/** The logits of a sequence classifier that was exported to ONNX. */
export function exportedLogits(checkpoint: Checkpoint, framing: Framing): Signal {
  return {
    signature: { model: checkpoint.name, weights: checkpoint.digest, head: framing.head },
    pass: `${framing.head}|${checkpoint.digest}`,
    async compute(jobs, runtime) {
      for (const job of jobs) await classify(checkpoint, framing, job, runtime);
    },
  };
}

async function classify(checkpoint: Checkpoint, framing: Framing, job: SignalJob, runtime: Runtime): Promise<void> {
  const tokenizer = await loadTokenizer(checkpoint);
  const texts = job.inputs.map(([text]) => framing.frame(text, tokenizer));
  const files = new Map<string, string>();
  const names = [...checkpoint.files.keys()];
  // The files of external data follow the graph's.
  for (const name of names.slice(names.indexOf(checkpoint.weightFiles[0])))
    files.set(name, await checkpoint.path(name));
  await withSession(files, runtime, async (session) => {
    const { inputNames, outputNames } = await session.loaded;
    const output = outputNames.includes('logits') ? 'logits' : outputNames[0];
    const task = runtime.observer.start(checkpoint.name, texts.length, 'texts');
    // One text at a time: a quantised export scales by the whole batch, which would make texts depend on each other.
    for (const [index, sequences] of texts.entries()) {
      const logits: number[][] = [];
      for (const sequence of sequences) {
        const { data, dims } = (await session.run(feedsOf(sequence, inputNames, checkpoint)))[output];
        if (dims.length !== 2 || !(data instanceof Float32Array)) {
          throw new InputError(
            `${checkpoint.name} gives no float32 logits for a whole text: export it for text classification`,
          );
        }
        logits.push(finite([...data], checkpoint));
      }
      job.deliver(index, framing.finish(logits, sequences));
      task.advance(1);
    }
  });
}

function feedsOf(text: Encoding, inputNames: readonly string[], { name }: Checkpoint): Feeds {
  const feeds = inputNames.map((input) => {
    const values = INPUTS.get(input)?.(text);
    if (!values) throw new InputError(`${name} takes "${input}": export it with only ${[...INPUTS.keys()].join(', ')}`);
    return [input, { data: BigInt64Array.from(values, BigInt), dims: [1, values.length] }] as const;
  });
  return Object.fromEntries(feeds);
}

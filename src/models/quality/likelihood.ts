import { InputError } from '../../errors.js';
import type { Checkpoint } from '../checkpoint.js';
import { indexFeed, Layout } from '../encoder/layout.js';
import { Network, numberIn } from '../encoder/network.js';
import { countFrom, pack } from '../encoder/packing.js';
import { finite } from '../encoder/readout.js';
import { inBatches } from '../onnx/batches.js';
import { Graph } from '../onnx/graph.js';
import { withSession } from '../onnx/session.js';
import type { Runtime, Signal, SignalJob } from '../signal.js';
import { loadTokenizer } from '../tokenizer.js';
import { gpt2States, logProbabilities } from './gpt2.js';

/** A stretch of one input's tokens that fits the model. Those before `from` are only context. */
interface Window {
  readonly input: number;
  readonly ids: number[];
  readonly from: number;
  readonly isLast: boolean;
}

/** Each scored token holds a number for every word of the vocabulary. */
const MOST_TOKENS = 2048;
/** The settings under which a checkpoint computes what `gpt2States` does. */
const PLAIN_GPT2 = {
  model_type: 'gpt2',
  activation_function: 'gelu_new',
  scale_attn_weights: true,
  scale_attn_by_inverse_layer_idx: false,
};

/**
 * For `[prompt, response]`, the summed log-probability of the response's tokens and their number. The model reads its
 * opening token, the end of the prompt (a quarter of its limit), a line break, and the response, which is not blank.
 */
export function likelihoodSignal(checkpoint: Checkpoint): Signal {
  const { name, digest, config, format } = checkpoint;
  if (format === 'onnx' || Object.entries(PLAIN_GPT2).some(([field, value]) => (config[field] ?? value) !== value)) {
    throw new InputError(`${name} is not a GPT-2 checkpoint, which fm needs: use one such as distilbert/distilgpt2`);
  }
  return {
    signature: { model: name, weights: digest, signal: 'likelihood', version: 1 },
    pass: `likelihood|${digest}`,
    async compute(jobs, runtime) {
      for (const job of jobs) await compute(checkpoint, job, runtime);
    },
  };
}

/** After the first window, half of each is context. */
function* windowsOf(input: number, prompt: number[], response: number[], limit: number): Generator<Window> {
  const ids = [...prompt, ...response];
  for (let start = 0, from = prompt.length; from < ids.length; start = from - Math.floor(limit / 2)) {
    const end = Math.min(start + limit, ids.length);
    yield { input, ids: ids.slice(start, end), from: from - start, isLast: end === ids.length };
    from = end;
  }
}

async function compute(checkpoint: Checkpoint, job: SignalJob, runtime: Runtime): Promise<void> {
  const tokenizer = await loadTokenizer(checkpoint);
  const opening = numberIn(checkpoint, 'bos_token_id');
  const windows = job.inputs.flatMap(([prompt, response], input) => {
    const before = tokenizer.pieces(`${prompt}\n`, false).slice(-Math.floor(tokenizer.limit / 4));
    return [...windowsOf(input, [opening, ...before], tokenizer.pieces(response, false), tokenizer.limit)];
  });

  const graph = new Graph(runtime.precision);
  const layout = new Layout(graph, 'text');
  const network = new Network(graph, checkpoint, await checkpoint.tensors());
  const states = graph.op('Gather', [gpt2States(network, layout), graph.input('places', 'int32', [null])]);
  graph.output('scores', logProbabilities(network, states, graph.input('next', 'int32', [null])));

  await withSession(graph, runtime, async (session) => {
    const task = runtime.observer.start(checkpoint.name, job.inputs.length, 'turns');
    const batching = { budget: Math.min(session.tokenBudget, MOST_TOKENS), tokensOf: ({ ids }: Window) => ids.length };
    let total = 0;
    let tokens = 0;
    await inBatches(windows, batching, async (batch) => {
      const packing = pack(batch);
      const places = batch.flatMap(({ ids, from }, text) =>
        countFrom(packing.starts[text] + from - 1, ids.length - from),
      );
      const next = batch.flatMap(({ ids, from }) => ids.slice(from));
      const { scores } = await session.run({
        ...layout.feeds(packing),
        places: indexFeed(places),
        next: indexFeed(next),
      });
      let place = 0;
      for (const { input, ids, from, isLast } of batch) {
        for (let token = from; token < ids.length; token++, tokens++) total += scores.data[place++];
        if (!isLast) continue;
        job.deliver(input, finite([total, tokens], checkpoint));
        task.advance(1);
        total = tokens = 0;
      }
    });
  });
}

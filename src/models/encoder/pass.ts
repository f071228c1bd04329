import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../errors.js';
import { architectureOf } from '../architectures/index.js';
import type { Checkpoint } from '../checkpoint.js';
import { deviceOf } from '../onnx/devices.js';
import { Graph } from '../onnx/graph.js';
import { withSession } from '../onnx/session.js';
import type { Runtime, Signal, SignalJob, SignatureFields } from '../signal.js';
import { loadTokenizer, type Tokenizer } from '../tokenizer.js';
import { Body } from './body.js';
import type { Branch, Depth, Text, Tokenize } from './branch.js';
import { quantize } from './int8.js';
import { multiplyFloats, Network } from './network.js';
import { runPlans } from './steps.js';

/** Which model reads the texts, and how. Signals that agree on all of this share a pass. */
export interface EncoderSetup {
  readonly checkpoint: Checkpoint;
  /** Puts a space in front, where the tokenizer is a byte-level one. By default, as the tokenizer's config says. */
  readonly prefixSpace?: boolean;
  readonly lowercase?: boolean;
}

/** Called only if something has to be computed. The branch's inputs and outputs have names that start with `name`. */
type MakeBranch<Value> = (name: string) => Branch<Value>;

interface EncoderSignal<Value = unknown> extends Signal<Value> {
  readonly branch: MakeBranch<Value>;
}

type EncoderJob = SignalJob<unknown> & { readonly signal: EncoderSignal };

/** A signal that is one branch of an encoder's pass. The signature's `model` and `weights` are filled in. */
export function encoderSignal<Value = readonly number[]>(
  encoder: EncoderSetup,
  signature: SignatureFields,
  branch: MakeBranch<Value>,
): Signal<Value> {
  const { checkpoint, prefixSpace, lowercase = false } = encoder;
  architectureOf(checkpoint);
  const signal: EncoderSignal<Value> = {
    signature: { model: checkpoint.name, weights: checkpoint.digest, ...signature },
    pass: ['encoder', checkpoint.digest, prefixSpace, lowercase].join('|'),
    branch,
    compute: (jobs, runtime) => runPass(encoder, jobs as readonly EncoderJob[], runtime),
  };
  return signal;
}

function tokenizing(tokenizer: Tokenizer, { prefixSpace, lowercase }: EncoderSetup): Tokenize {
  const [singles, pairs] = [new Map<string, Text>(), new Map<string, Text>()];
  // Texts that differ may have the same tokens, and are then encoded once.
  const byHash = new Map<number, Text>();
  return (input) => {
    const isPair = input.length > 1;
    const [known, key] = isPair ? [pairs, JSON.stringify(input)] : [singles, input[0]];
    let text = known.get(key);
    if (text) return text;
    const [first, second] = lowercase ? input.map((part) => part.toLowerCase()) : input;
    const { ids, segments, truncated } = isPair
      ? tokenizer.encodePair(first, second)
      : tokenizer.encode(first, { prefixSpace });
    text = { ids, segments: isPair ? segments : undefined, truncated };
    const hash = ids.reduce((sum, id) => (Math.imul(sum, 92821) + id) & 0x3fffffff, 0);
    const alike = byHash.get(hash);
    if (alike && isDeepStrictEqual(alike, text)) text = alike;
    else byHash.set(hash, text);
    known.set(key, text);
    return text;
  };
}

async function runPass(encoder: EncoderSetup, jobs: readonly EncoderJob[], runtime: Runtime): Promise<void> {
  const { checkpoint } = encoder;
  if (checkpoint.format === 'onnx') {
    throw new InputError(`${checkpoint.name} has only an ONNX export, which hides its layers: use its safetensors`);
  }
  const device = await deviceOf(runtime);
  const branches = jobs.map((job, index) => job.signal.branch(`branch${index}`));
  const tensors = await checkpoint.tensors();
  const build = (graph: Graph, depths: readonly Depth[], multiply = multiplyFloats): Body => {
    graph.readsHalfPrecision = device === 'cpu';
    return new Body(architectureOf(checkpoint), new Network(graph, checkpoint, tensors, multiply), depths);
  };
  const multiply =
    runtime.precision === 'int8'
      ? await quantize(build, branches, await loadTokenizer(checkpoint), runtime)
      : undefined;
  const graph = new Graph(runtime.precision);
  graph.fusesAttention = runtime.tuning?.fusesAttention ?? false;
  const body = build(graph, branches, multiply);
  body.tips.forEach(({ network, hidden, layout }, index) => branches[index].finishGraph(network, hidden, layout));

  await withSession(graph, runtime, async (session) => {
    const tokenizer = await loadTokenizer(checkpoint);
    // onnxruntime's binding cannot leave a state on every kind of GPU, and it has far more bytes than its token.
    const stretchTokens = device === 'cpu' ? Infinity : session.tokenBudget;
    const tools = { tokenizer, tokenize: tokenizing(tokenizer, encoder), stretchTokens };
    const plans = branches.map((branch, index) => branch.plan(jobs[index], tools));
    await runPlans(plans, body, session, (tokens) => runtime.observer.start(checkpoint.name, tokens, 'tokens'));
  });
}

import { InputError } from '../../errors.js';
import { architectureOf } from '../architectures/index.js';
import type { Checkpoint } from '../checkpoint.js';
import { inBatches } from '../onnx/batches.js';
import { deviceOf } from '../onnx/devices.js';
import { Graph } from '../onnx/graph.js';
import { withSession } from '../onnx/session.js';
import type { Runtime, Signal, SignalJob, SignatureFields, Texts } from '../signal.js';
import { loadTokenizer, type Tokenizer } from '../tokenizer.js';
import { Body } from './body.js';
import type { Branch, Text } from './branch.js';
import { quantize } from './int8.js';
import { multiplyFloats, Network } from './network.js';

/** Which model reads the texts, and how. Signals that agree on all of this share a pass. */
export interface EncoderSetup {
  readonly checkpoint: Checkpoint;
  /** Puts a space in front, where the tokenizer is a byte-level one. By default, as the tokenizer's config says. */
  readonly prefixSpace?: boolean;
  readonly lowercase?: boolean;
}

/** The tokens of a text or a pair. Equal tokens give the very same object throughout a pass. */
export type Tokenize = (texts: Texts) => Text;

type MakeBranch<Value> = (job: SignalJob<Value>, tokenize: Tokenize, tokenizer: Tokenizer) => Branch;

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
  const byInput = new Map<string, Text>();
  const byTokens = new Map<string, Text>();
  return (input) => {
    const key = JSON.stringify(input);
    let text = byInput.get(key);
    if (text) return text;
    const [first, second] = lowercase ? input.map((part) => part.toLowerCase()) : input;
    const isPair = input.length > 1;
    const { ids, segments, truncated } = isPair
      ? tokenizer.encodePair(first, second)
      : tokenizer.encode(first, { prefixSpace });
    const tokens = [ids, segments.indexOf(1), truncated].join();
    text = byTokens.get(tokens) ?? { ids, segments: isPair ? segments : undefined, truncated };
    byTokens.set(tokens, text);
    byInput.set(key, text);
    return text;
  };
}

async function branchesOf(encoder: EncoderSetup, jobs: readonly EncoderJob[]): Promise<Branch[]> {
  const tokenizer = await loadTokenizer(encoder.checkpoint);
  const tokenize = tokenizing(tokenizer, encoder);
  const branches = jobs.filter((job) => job.inputs.length).map((job) => job.signal.branch(job, tokenize, tokenizer));
  return branches.filter((branch) => branch.texts.length).sort((a, b) => Number(b.keepsOrder) - Number(a.keepsOrder));
}

async function runPass(encoder: EncoderSetup, jobs: readonly EncoderJob[], runtime: Runtime): Promise<void> {
  const { checkpoint } = encoder;
  if (checkpoint.format === 'onnx') {
    throw new InputError(`${checkpoint.name} has only an ONNX export, which hides its layers: use its safetensors`);
  }
  const device = await deviceOf(runtime);
  const branches = await branchesOf(encoder, jobs);
  if (branches.length === 0) return;

  const tensors = await checkpoint.tensors();
  const architecture = architectureOf(checkpoint);
  const build = (graph: Graph, multiply = multiplyFloats): Body => {
    graph.readsHalfPrecision = device === 'cpu';
    return new Body(architecture, new Network(graph, checkpoint, tensors, multiply), branches);
  };
  const isInt8 = runtime.precision === 'int8';
  const graph = new Graph(runtime.precision);
  graph.fusesAttention = runtime.tuning?.fusesAttention ?? false;
  const body = build(graph, isInt8 ? await quantize(build, await loadTokenizer(checkpoint), runtime) : undefined);
  body.tips.forEach(({ network, hidden, layout }, index) => {
    branches[index].finishGraph(network, hidden, layout, `branch${index}`);
  });

  const wanted = branches.map((branch) => new Set(branch.texts));
  const texts = [...new Set(branches.flatMap((branch) => branch.texts))];
  const countTokens = (some: readonly Text[]): number => some.reduce((sum, text) => sum + text.ids.length, 0);
  await withSession(graph, runtime, async (session) => {
    const run = async (batch: readonly Text[], budget: number): Promise<void> => {
      const parts = wanted.map((own) => batch.filter((text) => own.has(text)));
      const { feeds, packings } = body.feed(batch, parts);
      const steps = branches.map((branch, index) => branch.step(parts[index], packings[index], budget));
      for (const step of steps) Object.assign(feeds, step.feeds);
      const results = await session.run(feeds);
      for (const step of steps) step.take(results);
    };
    const catchUp = async (budget: number): Promise<void> => {
      while (branches.some((branch) => branch.isBehind())) await run([], budget);
    };
    let lastBudget = session.tokenBudget;
    const task = runtime.observer.start(checkpoint.name, countTokens(texts), 'tokens');
    const batching = { budget: session.tokenBudget, tokensOf: (text: Text) => text.ids.length };
    await inBatches(texts, batching, async (batch, budget) => {
      await catchUp(budget);
      await run(batch, budget);
      task.advance(countTokens(batch));
      lastBudget = budget;
    });
    await catchUp(lastBudget);
  });
}

import type { Value } from '../onnx/graph.js';
import type { Feeds, Results } from '../onnx/binding.js';
import type { SignalJob, Texts } from '../signal.js';
import type { Tokenizer } from '../tokenizer.js';
import type { Layout } from './layout.js';
import type { Adapter, Network } from './network.js';
import type { Packing, Tokens } from './packing.js';

/** One distinct text or pair of a pass. */
export interface Text extends Tokens {
  readonly ids: readonly number[];
  readonly truncated: boolean;
}

/** The tokens of a text or a pair. Equal tokens give the very same object throughout a pass. */
export type Tokenize = (texts: Texts) => Text;

/** The layers that a branch reads through. */
export interface Depth {
  readonly layers: number;
  /** How many of them are the checkpoint's own, and so can be shared with other branches. */
  readonly sharedLayers: number;
  readonly adapter?: Adapter;
  /** Its last layer gives `[texts, size]`, the states of the opening tokens. */
  readonly readsFirstTokens?: boolean;
}

/** What one signal adds to a pass. Its graph depends on no text, so that it can load while the texts are tokenized. */
export interface Branch<Result> extends Depth {
  /** Adds what follows the last layer. */
  finishGraph(network: Network, hidden: Value, layout: Layout): void;
  plan(job: SignalJob<Result>, pass: PassTools): Plan;
}

export interface PassTools {
  readonly tokenizer: Tokenizer;
  readonly tokenize: Tokenize;
  /** After so many tokens, states are dear to keep, and a text that comes again is encoded again. */
  readonly stretchTokens: number;
}

/** The texts that a branch needs, and what it makes of their states. */
export interface Plan {
  /** In the order that suits it. A copy of a text is encoded anew. */
  readonly texts: readonly Text[];
  /** Whether another order would cost memory. */
  readonly keepsOrder: boolean;
  /** Gets ready for a batch, of which these are its texts. Nothing changes until the batch has run. */
  step(texts: readonly Text[], packing: Packing, tokenBudget: number): Step;
  /** Whether it needs a further step, even one with no texts. */
  isBehind?(): boolean;
}

export interface Step {
  readonly feeds?: Feeds;
  /** Takes what the next step needs. */
  keep?(results: Results): void;
  /** Does the rest, while the next step runs. */
  deliver(results: Results): void;
}

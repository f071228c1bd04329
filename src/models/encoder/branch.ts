import type { Value } from '../onnx/graph.js';
import type { Feeds, Results } from '../onnx/native.js';
import type { Layout } from './layout.js';
import type { Adapter, Network } from './network.js';
import type { Packing, Tokens } from './packing.js';

/** One distinct text or pair of a pass. */
export interface Text extends Tokens {
  readonly ids: readonly number[];
  readonly truncated: boolean;
}

/** The layers that a branch reads through. */
export interface Depth {
  readonly layers: number;
  /** How many of them are the checkpoint's own, and so can be shared with other branches. */
  readonly sharedLayers: number;
  readonly adapter?: Adapter;
}

/** What one signal does in a pass: the texts that it needs, and what it makes of their states. */
export interface Branch extends Depth {
  /** In the order that suits it. A copy of a text is encoded anew. */
  readonly texts: readonly Text[];
  /** Whether another order would cost memory. */
  readonly keepsOrder: boolean;
  /** Adds what follows the last layer. Its inputs and outputs have names that start with `name`. */
  finishGraph(network: Network, hidden: Value, layout: Layout, name: string): void;
  /** Gets ready for a batch, of which these are its texts. Nothing changes until `take` is called. */
  step(texts: readonly Text[], packing: Packing, tokenBudget: number): Step;
  /** Whether it needs a further step, even one with no texts. */
  isBehind(): boolean;
}

export interface Step {
  feeds: Feeds;
  take(results: Results): void;
}

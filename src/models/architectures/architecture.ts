import type { Layout } from '../encoder/layout.js';
import type { Network } from '../encoder/network.js';
import type { Value } from '../onnx/graph.js';

/** How to build one family of encoders. Hidden states are `[tokens, size]`, packed as the layout says. */
export interface Architecture {
  /** The values of `model_type` in config.json. */
  readonly modelTypes: readonly string[];
  /** The field of config.json that counts the layers. */
  readonly layersField: string;
  embed(network: Network, layout: Layout): Value;
  /** Gives the states that the layout wants. `index` counts from 0. */
  layer(network: Network, hidden: Value, index: number, layout: Layout): Value;
  /** The logits of the checkpoint's own sequence classifier or regressor, from the opening tokens' last states. */
  classify(network: Network, firstTokens: Value): Value;
}

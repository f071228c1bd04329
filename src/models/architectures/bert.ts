import { InputError } from '../../errors.js';
import type { Layout } from '../encoder/layout.js';
import type { Network } from '../encoder/network.js';
import type { Value } from '../onnx/graph.js';
import type { Architecture } from './architecture.js';

const epsilonOf = (network: Network): number => network.setting('layer_norm_eps', 1e-12);

/** The normalised sum of word, segment and position embeddings. */
export function embedAt(network: Network, layout: Layout, positions: Value): Value {
  const { graph, checkpoint } = network;
  if ((checkpoint.config.position_embedding_type ?? 'absolute') !== 'absolute' || checkpoint.config.is_decoder) {
    throw new InputError(`${checkpoint.name} is not an encoder with absolute positions, which dialeval needs`);
  }
  const hasSegments = network.tensor('embeddings.token_type_embeddings.weight').shape[0] > 1;
  const segments = layout.tokenInput('segments', (text, token) => Number(hasSegments && text.segments?.[token] === 1));
  const words = network.lookUp('embeddings.word_embeddings', layout.ids());
  const typed = graph.op('Add', [words, network.lookUp('embeddings.token_type_embeddings', segments)]);
  const placed = graph.op('Add', [typed, network.lookUp('embeddings.position_embeddings', positions)]);
  return network.normalize(placed, 'embeddings.LayerNorm', epsilonOf(network));
}

/** Devlin et al. 2019. */
export const BERT: Architecture = {
  modelTypes: ['bert'],
  layersField: 'num_hidden_layers',

  embed: (network, layout) => embedAt(network, layout, layout.positions()),

  layer(network, hidden, index, layout) {
    const layer = `encoder.layer.${index}`;
    const close = (input: Value, block: string, residual: Value): Value =>
      network.addAndNormalize(input, `${block}.dense`, residual, `${block}.LayerNorm`, epsilonOf(network));
    const projections = ['query', 'key', 'value'].map((name) => `${layer}.attention.self.${name}`);
    const context = network.attention(hidden, projections, network.setting('num_attention_heads'), layout);
    const attended = close(context, `${layer}.attention.output`, layout.wanted(hidden));
    const inner = network.activated(
      attended,
      `${layer}.intermediate.dense`,
      network.checkpoint.config.hidden_act ?? 'gelu',
    );
    return close(inner, `${layer}.output`, attended);
  },

  classify(network, firstTokens) {
    const pooled = network.graph.op('Tanh', [network.linear(firstTokens, 'pooler.dense')]);
    return network.linear(pooled, 'classifier');
  },
};

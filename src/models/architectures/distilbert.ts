import type { Architecture } from './architecture.js';

const EPSILON = 1e-12;

/** Sanh et al. 2019: BERT's layers under other names, with no segments. */
export const DISTILBERT: Architecture = {
  modelTypes: ['distilbert'],
  layersField: 'n_layers',

  embed(network, layout) {
    const words = network.lookUp('embeddings.word_embeddings', layout.ids());
    const placed = network.graph.op('Add', [
      words,
      network.lookUp('embeddings.position_embeddings', layout.positions()),
    ]);
    return network.normalize(placed, 'embeddings.LayerNorm', EPSILON);
  },

  layer(network, hidden, index, layout) {
    const layer = `transformer.layer.${index}`;
    const projections = ['q_lin', 'k_lin', 'v_lin'].map((name) => `${layer}.attention.${name}`);
    const context = network.attention(hidden, projections, network.setting('n_heads'), layout);
    const attended = network.addAndNormalize(
      context,
      `${layer}.attention.out_lin`,
      layout.wanted(hidden),
      `${layer}.sa_layer_norm`,
      EPSILON,
    );
    const inner = network.activated(attended, `${layer}.ffn.lin1`, network.checkpoint.config.activation ?? 'gelu');
    return network.addAndNormalize(inner, `${layer}.ffn.lin2`, attended, `${layer}.output_layer_norm`, EPSILON);
  },

  classify(network, firstTokens) {
    return network.linear(network.graph.op('Relu', [network.linear(firstTokens, 'pre_classifier')]), 'classifier');
  },
};

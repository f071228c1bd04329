import type { Architecture } from './architecture.js';
import { BERT, embedAt } from './bert.js';

/** Liu et al. 2019, and XLM-R: BERT's layers, with other positions and another head. */
export const ROBERTA: Architecture = {
  ...BERT,
  modelTypes: ['roberta', 'xlm-roberta'],

  embed(network, layout) {
    const padding = network.setting('pad_token_id', 1);
    // Positions count on from the padding token's id, and pass over any padding token that leaked into the text.
    let position = padding;
    const positions = layout.tokenInput('positions', ({ ids }, token) => {
      if (token === 0) position = padding;
      return ids[token] === padding ? padding : ++position;
    });
    return embedAt(network, layout, positions);
  },

  classify(network, firstTokens) {
    const inner = network.graph.op('Tanh', [network.linear(firstTokens, 'classifier.dense')]);
    return network.linear(inner, 'classifier.out_proj');
  },
};

import type { Architecture } from './architecture.js';
import { BERT } from './bert.js';

const PROJECTION = 'encoder.embedding_projection';

/** BLEURT-20 (Pu et al. 2021) as `bleurt-pytorch` ports it: BERT, but with narrow embeddings that are projected up. */
export const BLEURT: Architecture = {
  ...BERT,
  modelTypes: ['bleurt'],

  embed(network, layout) {
    const embedded = BERT.embed(network, layout);
    return network.checkpoint.config.embedding_size ? network.linear(embedded, PROJECTION) : embedded;
  },
};

import { InputError } from '../../errors.js';
import type { Layout } from '../encoder/layout.js';
import type { Network } from '../encoder/network.js';
import type { Value } from '../onnx/graph.js';
import type { Architecture } from './architecture.js';
import { byHead, disentangledAttention, DISTANCES, type Projections } from './disentangled-attention.js';

const epsilonOf = (network: Network): number => network.setting('layer_norm_eps', 1e-7);

/** Every released DeBERTa is of the usual kind, but for v2's two largest, which add a convolution. */
function refuseUnusual({ checkpoint: { name, config } }: Network): void {
  const terms = [config.pos_att_type].flat().join('|').toLowerCase().split('|');
  const isUsual = {
    relative_attention: config.relative_attention === true,
    pos_att_type:
      terms
        .map((term) => term.trim())
        .sort()
        .join() === 'c2p,p2c',
    position_biased_input: config.position_biased_input === false,
    type_vocab_size: !config.type_vocab_size,
    embedding_size: (config.embedding_size ?? config.hidden_size) === config.hidden_size,
    talking_head: !config.talking_head,
    conv_kernel_size: !config.conv_kernel_size,
    share_att_key: config.model_type === 'deberta' || config.share_att_key === true,
  };
  const unusual = Object.entries(isUsual).find(([, usual]) => !usual);
  if (!unusual) return;
  throw new InputError(
    `dialeval cannot run ${name}, because of "${unusual[0]}" in its config.json: choose a DeBERTa v1 or v3 checkpoint`,
  );
}

type Project = (network: Network, hidden: Value, attention: string, layout: Layout) => Projections;

/** He et al. 2021: positions enter not with the words but in each layer's attention, as distances. */
function deberta(modelType: string, project: Project): Architecture {
  return {
    modelTypes: [modelType],
    layersField: 'num_hidden_layers',

    embed(network, layout) {
      refuseUnusual(network);
      const words = network.lookUp('embeddings.word_embeddings', layout.ids());
      return network.normalize(words, 'embeddings.LayerNorm', epsilonOf(network));
    },

    layer(network, hidden, index, layout) {
      const layer = `encoder.layer.${index}`;
      const close = (input: Value, block: string, residual: Value): Value =>
        network.addAndNormalize(input, `${block}.dense`, residual, `${block}.LayerNorm`, epsilonOf(network));
      const context = disentangledAttention(
        network,
        project(network, hidden, `${layer}.attention.self`, layout),
        layout,
      );
      const attended = close(context, `${layer}.attention.output`, layout.wanted(hidden));
      const activation = network.checkpoint.config.hidden_act ?? 'gelu';
      return close(network.activated(attended, `${layer}.intermediate.dense`, activation), `${layer}.output`, attended);
    },

    classify(network, firstTokens) {
      const activation = network.checkpoint.config.pooler_hidden_act ?? 'gelu';
      return network.linear(network.activate(network.linear(firstTokens, 'pooler.dense'), activation), 'classifier');
    },
  };
}

/** One matrix holds each head's query, key and value side by side, and distances have projections of their own. */
export const DEBERTA = deberta('deberta', (network, hidden, attention, layout) => {
  const { graph } = network;
  const [joint] = network.products(hidden, `${attention}.in_proj`);
  const [query, key, value] = graph.opWithOutputs(3, 'Split', [byHead(network, layout.toRows(joint))], { axis: 3 });
  const perHead = graph.integers([network.setting('num_attention_heads'), 1, -1]);
  const biased = (states: Value, bias: string): Value =>
    graph.op('Add', [states, graph.op('Reshape', [network.weight(`${attention}.${bias}`), perHead])]);
  const distances = network.weight(DISTANCES);
  return {
    query: biased(query, 'q_bias'),
    key,
    value: biased(value, 'v_bias'),
    distanceQuery: network.linear(distances, `${attention}.pos_q_proj`),
    distanceKey: network.linear(distances, `${attention}.pos_proj`),
  };
});

/** Also v3. Distances go through the words' own projections. */
export const DEBERTA_V2 = deberta('deberta-v2', (network, hidden, attention, layout) => {
  const modules = ['query', 'key', 'value'].map((name) => `${attention}.${name}_proj`);
  const [query, key, value] = network.projections(hidden, modules, layout).map((rows) => byHead(network, rows));
  let distances = network.weight(DISTANCES);
  if (network.checkpoint.config.norm_rel_ebd === 'layer_norm') {
    distances = network.normalize(distances, 'encoder.LayerNorm', epsilonOf(network));
  }
  const [distanceQuery, distanceKey] = modules.slice(0, 2).map((module) => network.linear(distances, module));
  return { query, key, value, distanceQuery, distanceKey };
});

import { attend } from '../encoder/attention.js';
import type { Layout } from '../encoder/layout.js';
import type { Network } from '../encoder/network.js';
import type { Value } from '../onnx/graph.js';

/** The last states of GPT-2 (Radford et al. 2019), as `[tokens, size]`. */
export function gpt2States(network: Network, layout: Layout): Value {
  const { graph } = network;
  const epsilon = network.setting('layer_norm_epsilon', 1e-5);
  const heads = network.setting('n_head');
  const size = network.setting('n_embd') / heads;
  // Its linear modules keep their weights as [inputs, outputs].
  const linear = (input: Value, module: string): Value =>
    graph.op('Gemm', [input, network.weight(`${module}.weight`), network.weight(`${module}.bias`)]);

  let hidden = graph.op('Add', [network.lookUp('wte', layout.ids()), network.lookUp('wpe', layout.positions())]);
  for (let index = 0; index < network.setting('n_layer'); index++) {
    const block = `h.${index}`;
    const joined = linear(network.normalize(hidden, `${block}.ln_1`, epsilon), `${block}.attn.c_attn`);
    const queryKeyValue = graph.opWithOutputs(3, 'Split', [layout.toRows(joined)], { axis: 2 });
    const context = attend(graph, layout, queryKeyValue, { heads, size, sees: 'past' });
    hidden = graph.op('Add', [hidden, linear(context, `${block}.attn.c_proj`)]);
    const inner = linear(network.normalize(hidden, `${block}.ln_2`, epsilon), `${block}.mlp.c_fc`);
    hidden = graph.op('Add', [hidden, linear(graph.op('FastGelu', [inner]), `${block}.mlp.c_proj`)]);
  }
  return network.normalize(hidden, 'ln_f', epsilon);
}

/** `[states, 1]`: the log-probability that each state gives to its entry of `next`. */
export function logProbabilities(network: Network, states: Value, next: Value): Value {
  const { graph } = network;
  const vocabulary = network.weight(network.has('lm_head.weight') ? 'lm_head.weight' : 'wte.weight');
  const logits = graph.op('Gemm', [states, vocabulary], { transB: 1 });
  // Spelt out, since WebGPU has no LogSoftmax and would copy all the logits back to the CPU.
  const axis = graph.integers([1]);
  const shifted = graph.op('Sub', [logits, graph.op('ReduceMax', [logits], { axes: [1] })]);
  const chosen = graph.op('GatherElements', [shifted, graph.op('Unsqueeze', [next, axis])], { axis: 1 });
  return graph.op('Sub', [chosen, graph.op('Log', [graph.op('ReduceSum', [graph.op('Exp', [shifted]), axis])])]);
}

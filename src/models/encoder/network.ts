import { InputError } from '../../errors.js';
import type { Checkpoint } from '../checkpoint.js';
import type { Graph, Value } from '../onnx/graph.js';
import type { Tensor, Tensors } from '../tensors.js';
import type { Layout } from './layout.js';

/**
 * Tensors that change a checkpoint. `X.lora_A` (rank by inputs) and `X.lora_B` (outputs by rank) add
 * `scale * B A` to `X.weight` as the graph loads. Any other tensor joins the checkpoint's, or replaces its namesake.
 */
export interface Adapter {
  readonly tensors: Tensors;
  readonly scale: number;
}

/** Multiplies `[tokens, inputs]` by each of some weights of shape `[outputs, inputs]`. */
export type Multiply = (graph: Graph, input: Value, weights: readonly Value[]) => Value[];

export const multiplyFloats: Multiply = (graph, input, weights) =>
  weights.map((weight) => graph.op('Gemm', [input, weight], { transB: 1 }));

/** A checkpoint's modules, by their PyTorch names, as parts of a graph. States are `[tokens, size]`. */
export class Network {
  constructor(
    readonly graph: Graph,
    readonly checkpoint: Pick<Checkpoint, 'name' | 'config'>,
    private readonly tensors: Tensors,
    private readonly multiply: Multiply = multiplyFloats,
    private readonly adapter?: Adapter,
  ) {}

  adapted(adapter: Adapter | undefined): Network {
    return new Network(this.graph, this.checkpoint, this.tensors, this.multiply, adapter);
  }

  /** A number in the checkpoint's config.json. */
  setting(name: string, fallback?: number): number {
    return numberIn(this.checkpoint, name, fallback);
  }

  has(name: string): boolean {
    return this.tensors.has(name) || this.adapter?.tensors.has(name) === true;
  }

  tensor(name: string): Tensor {
    const tensor = this.adapter?.tensors.get(name) ?? this.tensors.get(name);
    if (tensor) return tensor;
    throw new InputError(
      `${this.checkpoint.name} has no weights named "${name}": it is not the kind of model needed here`,
    );
  }

  weight(name: string): Value {
    return this.graph.weight(this.tensor(name));
  }

  /** The rows of an embedding module. */
  lookUp(module: string, indices: Value): Value {
    return this.graph.op('Gather', [this.weight(`${module}.weight`), indices]);
  }

  /** Linear modules that share an input, without their biases. These are what int8 quantises. */
  products(input: Value, ...modules: string[]): Value[] {
    const weights = modules.map((module) => this.merged(module));
    return this.multiply(this.graph, input, weights);
  }

  /** A whole linear module, never quantised: for heads. */
  linear(input: Value, module: string): Value {
    const bias = this.has(`${module}.bias`) ? [this.weight(`${module}.bias`)] : [];
    return this.graph.op('Gemm', [input, this.merged(module), ...bias], { transB: 1 });
  }

  normalize(input: Value, norm: string, epsilon: number): Value {
    const affine = [this.weight(`${norm}.weight`), this.weight(`${norm}.bias`)];
    return this.graph.op('LayerNormalization', [input, ...affine], { epsilon });
  }

  /** `norm(module(input) + residual)`. */
  addAndNormalize(input: Value, module: string, residual: Value, norm: string, epsilon: number): Value {
    const weights = [`${norm}.weight`, `${norm}.bias`, `${module}.bias`].map((name) => this.weight(name));
    return this.graph.op('SkipLayerNormalization', [...this.products(input, module), residual, ...weights], {
      epsilon,
    });
  }

  /** `activation(module(input))`, by the activation's name in transformers. */
  activated(input: Value, module: string, activation: unknown): Value {
    const operands = [...this.products(input, module), this.weight(`${module}.bias`)];
    if (activation === 'gelu') return this.graph.op('BiasGelu', operands);
    if (activation === 'gelu_new' || activation === 'gelu_pytorch_tanh') return this.graph.op('FastGelu', operands);
    if (activation === 'relu') return this.graph.op('Relu', [this.graph.op('Add', operands)]);
    throw new InputError(
      `${this.checkpoint.name} uses the activation ${JSON.stringify(activation)}, which dialeval lacks`,
    );
  }

  /** Self-attention within each text, from the query, key and value modules, before the output projection. */
  attention(input: Value, modules: readonly string[], heads: number, layout: Layout): Value {
    const { graph } = this;
    const projections = this.products(input, ...modules).map((projection) => layout.toRows(projection));
    const biases = modules.map((module) => this.weight(`${module}.bias`));
    const operands = [...projections, graph.op('Concat', biases, { axis: 0 }), '', layout.attentionBias()];
    return graph.op('Flatten', [graph.op('MultiHeadAttention', operands, { num_heads: heads })], { axis: 2 });
  }

  private merged(module: string): Value {
    const weight = this.weight(`${module}.weight`);
    if (!this.adapter?.tensors.has(`${module}.lora_A`)) return weight;
    const factors = [this.weight(`${module}.lora_B`), this.weight(`${module}.lora_A`)];
    return this.graph.op('Gemm', [...factors, weight], { alpha: this.adapter.scale });
  }
}

export function numberIn(
  { name, config }: Pick<Checkpoint, 'name' | 'config'>,
  field: string,
  fallback?: number,
): number {
  const value = config[field] ?? fallback;
  if (typeof value !== 'number') throw new InputError(`the config.json of ${name} has no number "${field}"`);
  return value;
}

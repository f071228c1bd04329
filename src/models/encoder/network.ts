import { InputError } from '../../errors.js';
import type { Checkpoint } from '../checkpoint.js';
import type { Graph, Value } from '../onnx/graph.js';
import { readIndices, type Tensor, type Tensors } from '../tensors.js';
import { attend } from './attention.js';
import type { Layout } from './layout.js';

/**
 * Tensors that change a checkpoint. `X.lora_A` (rank by inputs) and `X.lora_B` (outputs by rank) add
 * `scale * B A` to `X.weight` as the graph loads, after `X.kept_outputs` and `X.kept_inputs` have pruned it to those
 * rows and columns. Any other tensor joins the checkpoint's, or replaces its namesake.
 */
export interface Adapter {
  readonly tensors: Tensors;
  readonly scale: number;
}

export interface Linear {
  /** Tells it from every map with other weights. */
  readonly name: string;
  /** `[outputs, inputs]`. */
  readonly weight: Value;
  readonly bias: Value | undefined;
}

/** Applies each of some linear maps to the same `[tokens, inputs]`. */
export type Multiply = (graph: Graph, input: Value, maps: readonly Linear[]) => Value[];

export const multiplyFloats: Multiply = (graph, input, maps) =>
  maps.map(({ weight, bias }) => graph.op('Gemm', [input, weight, ...(bias ? [bias] : [])], { transB: 1 }));

const ACTIVATIONS = new Map<unknown, string>([
  ['gelu', 'Gelu'],
  ['gelu_new', 'FastGelu'],
  ['gelu_pytorch_tanh', 'FastGelu'],
  ['relu', 'Relu'],
]);

/** A checkpoint's modules, by their PyTorch names, as parts of a graph. States are `[tokens, size]`. */
export class Network {
  constructor(
    readonly graph: Graph,
    readonly checkpoint: Pick<Checkpoint, 'name' | 'config'>,
    private readonly tensors: Tensors,
    private readonly multiply: Multiply = multiplyFloats,
    private readonly adapter?: Adapter & { name: string },
  ) {}

  adapted(adapter: Adapter | undefined, name: string): Network {
    return new Network(this.graph, this.checkpoint, this.tensors, this.multiply, adapter && { ...adapter, name });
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
    return this.graph.rows(this.tensor(`${module}.weight`), indices);
  }

  /** Linear modules that share an input, with their biases if they have any. These are what int8 quantises. */
  products(input: Value, ...modules: string[]): Value[] {
    return this.multiply(
      this.graph,
      input,
      modules.map((module) => this.linearMap(module)),
    );
  }

  /** A linear module that is never quantised: for heads. */
  linear(input: Value, module: string): Value {
    return multiplyFloats(this.graph, input, [this.linearMap(module)])[0];
  }

  normalize(input: Value, norm: string, epsilon: number): Value {
    const affine = [this.weight(`${norm}.weight`), this.weight(`${norm}.bias`)];
    return this.graph.op('LayerNormalization', [input, ...affine], { epsilon });
  }

  /** `norm(module(input) + residual)`. */
  addAndNormalize(input: Value, module: string, residual: Value, norm: string, epsilon: number): Value {
    return this.normalize(this.graph.op('Add', [...this.products(input, module), residual]), norm, epsilon);
  }

  /** `activation(module(input))`, within a layer. */
  activated(input: Value, module: string, activation: unknown): Value {
    return this.activate(this.products(input, module)[0], activation);
  }

  /** Applies an activation, by its name in transformers. */
  activate(input: Value, activation: unknown): Value {
    const operator = ACTIVATIONS.get(activation);
    if (operator) return this.graph.op(operator, [input]);
    throw new InputError(
      `${this.checkpoint.name} uses the activation ${JSON.stringify(activation)}, which dialeval lacks`,
    );
  }

  /** The wanted tokens' queries, and all tokens' keys and values, each as `[rows, width, size]`. */
  projections(input: Value, modules: readonly string[], layout: Layout): Value[] {
    const wanted = layout.wanted(input);
    const [query, ...others] =
      wanted === input
        ? this.products(input, ...modules)
        : [...this.products(wanted, modules[0]), ...this.products(input, ...modules.slice(1))];
    return [layout.wantedToRows(query), ...others.map((tokens) => layout.toRows(tokens))];
  }

  /** Self-attention within each text, from the query, key and value modules, before the output projection. */
  attention(input: Value, modules: readonly string[], heads: number, layout: Layout): Value {
    const size = this.tensor(`${modules[0]}.weight`).shape[0] / heads;
    const [channels] = this.adapter?.tensors.get(`${modules[0]}.kept_outputs`)?.shape ?? [heads * size];
    return attend(this.graph, layout, this.projections(input, modules, layout), { heads: channels / size, size });
  }

  private linearMap(module: string): Linear {
    const bias = this.has(`${module}.bias`) ? this.weight(`${module}.bias`) : undefined;
    return { name: `${this.adapter?.name ?? 'own'}.${module}`, weight: this.merged(module), bias };
  }

  private pruned(module: string): Value {
    return ['kept_outputs', 'kept_inputs'].reduce(
      (weight, side, axis) => {
        const kept = this.adapter?.tensors.get(`${module}.${side}`);
        if (!kept) return weight;
        return this.graph.op('Gather', [weight, this.graph.constant('int32', readIndices(kept), kept.shape)], { axis });
      },
      this.weight(`${module}.weight`),
    );
  }

  private merged(module: string): Value {
    const weight = this.pruned(module);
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

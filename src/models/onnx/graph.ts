import { basename, dirname, join } from 'node:path';
import type { Precision } from '../signal.js';
import { readFloats, type Tensor } from '../tensors.js';
import {
  type Attributes,
  CONTRIB_DOMAIN,
  ELEMENT_TYPES,
  type ElementType,
  encodeModel,
  type GraphParts,
  type Initializer,
} from './protobuf.js';
import { writeWeights } from './weights-file.js';

/** The name of a tensor in a graph. The empty name leaves out an operator's optional input. */
export type Value = string;

/** onnxruntime's own fused operators. */
const CONTRIB_OPERATORS = new Set(['FastGelu', 'Gelu', 'MatMulIntegerToFloat', 'MultiHeadAttention']);

/** The types of stored floats that onnxruntime can read, by their names in safetensors. */
const STORED_TYPES = new Map<string, ElementType>([
  ['F32', 'float32'],
  ['F16', 'float16'],
  ['BF16', 'bfloat16'],
]);

/**
 * An ONNX graph of opset 17, built in memory. Floats enter and leave as float32; under fp16 all between is float16.
 */
export class Graph {
  /** The one folder that onnxruntime may read weights from: that of the first weight. */
  weightsFolder: string | undefined;
  /** The most bytes of weights that may lie inside the graph. Its format holds 2 GB, and it is copied as it loads. */
  roomForWeights = 2 ** 30;
  /** Whether attention is one operator, rather than spelt out. */
  fusesAttention = false;
  /** Whether the device can pick rows from a table in half precision, which then need not be widened whole. */
  readsHalfPrecision = false;
  private readonly parts: GraphParts = { nodes: [], initializers: [], inputs: [], outputs: [] };
  private readonly weights = new Map<Tensor, Value>();
  private names = 0;

  /** `runsOnce` spares the work of optimising it and of laying out its weights. */
  constructor(
    readonly precision: Precision,
    readonly runsOnce = false,
  ) {}

  /** `null` is a size that varies between runs. */
  input(name: string, type: 'float32' | 'int32', dims: readonly (number | null)[]): Value {
    this.parts.inputs.push({ name, type, dims });
    return type === 'float32' ? this.working(name) : name;
  }

  output(name: string, value: Value, type: 'float32' | 'int8' = 'float32'): void {
    const inputs = [this.precision === 'fp16' ? this.cast(value, type) : value];
    this.parts.nodes.push({ domain: '', type: 'Identity', inputs, outputs: [name], attributes: {} });
    this.parts.outputs.push({ name, type });
  }

  op(type: string, inputs: readonly Value[], attributes: Attributes = {}): Value {
    return this.opWithOutputs(1, type, inputs, attributes)[0];
  }

  opWithOutputs(count: number, type: string, inputs: readonly Value[], attributes: Attributes = {}): Value[] {
    const outputs = Array.from({ length: count }, () => `${type}_${this.names++}`);
    const domain = CONTRIB_OPERATORS.has(type) ? CONTRIB_DOMAIN : '';
    this.parts.nodes.push({ domain, type, inputs, outputs, attributes });
    return outputs;
  }

  /** A stored tensor, in the graph's precision. */
  weight(tensor: Tensor): Value {
    if (!this.weights.has(tensor)) this.weights.set(tensor, this.working(...this.stored(tensor)));
    return this.weights.get(tensor)!;
  }

  /** Rows of a stored table. Half of a checkpoint can be its table of words, of which a run reads few. */
  rows(table: Tensor, indices: Value): Value {
    if (!this.readsHalfPrecision) return this.op('Gather', [this.weight(table), indices]);
    const [stored, type] = this.stored(table);
    return this.working(this.op('Gather', [stored, indices]), type);
  }

  /** A constant in the graph's precision. Empty `dims` make a scalar. */
  floats(values: ArrayLike<number>, dims: readonly number[] = [values.length]): Value {
    return this.working(
      this.constant('float32', values instanceof Float32Array ? values : Float32Array.from(values), dims),
    );
  }

  /** An int64 constant, such as a shape or a list of axes. */
  integers(values: readonly number[], dims: readonly number[] = [values.length]): Value {
    return this.constant('int64', BigInt64Array.from(values, BigInt), dims);
  }

  constant(type: ElementType, values: ArrayBufferView, dims: readonly number[]): Value {
    return this.initializer(type, dims, new Uint8Array(values.buffer, values.byteOffset, values.byteLength));
  }

  cast(value: Value, to: ElementType): Value {
    return this.op('Cast', [value], { to: ELEMENT_TYPES[to] });
  }

  /** Whether it holds more weights than it has room for, as a large checkpoint does once it is quantised. */
  isOverfull(): boolean {
    const inside = this.parts.initializers.reduce((sum, { data }) => sum + ('location' in data ? 0 : data.length), 0);
    return inside > this.roomForWeights;
  }

  moveWeightsTo(folder: string): void {
    this.parts.initializers = writeWeights(this.parts.initializers, this.weightsFolder, join(folder, 'weights'));
    this.weightsFolder = folder;
  }

  encode(): Promise<Uint8Array> {
    return encodeModel(this.parts);
  }

  private initializer(type: ElementType, dims: readonly number[], data: Initializer['data']): Value {
    const name = `constant_${this.names++}`;
    this.parts.initializers.push({ name, type, dims, data });
    return name;
  }

  /** Where it can, onnxruntime reads a tensor from its file, and the tensor never passes through JavaScript. */
  private stored(tensor: Tensor): [Value, ElementType] {
    const { file, offset, length, shape, dtype, strides } = tensor;
    const type = STORED_TYPES.get(dtype);
    this.weightsFolder ??= dirname(file);
    return type && !strides && dirname(file) === this.weightsFolder
      ? [this.initializer(type, shape, { location: basename(file), offset, length }), type]
      : [this.constant('float32', readFloats(tensor), shape), 'float32'];
  }

  private working(value: Value, type: ElementType = 'float32'): Value {
    const wanted = this.precision === 'fp16' ? 'float16' : 'float32';
    return type === wanted ? value : this.cast(value, wanted);
  }
}

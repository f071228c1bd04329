import type { Writer } from 'protobufjs/minimal.js';

/** The numbers of `TensorProto.DataType`. */
export const ELEMENT_TYPES = {
  float32: 1,
  uint8: 2,
  int8: 3,
  int32: 6,
  int64: 7,
  float16: 10,
  float64: 11,
  bfloat16: 16,
} as const;
export type ElementType = keyof typeof ELEMENT_TYPES;

export type Attributes = Readonly<Record<string, number | string | readonly number[]>>;

export interface Node {
  domain: string;
  type: string;
  inputs: readonly string[];
  outputs: readonly string[];
  attributes: Attributes;
}

export interface Initializer {
  name: string;
  type: ElementType;
  dims: readonly number[];
  /** The bytes themselves, or where they lie in a file. */
  data: Uint8Array | { location: string; offset: number; length: number };
}

/** An input or an output. `null` is a size that varies; without `dims` the rank is open too. */
export interface Port {
  name: string;
  type: ElementType;
  dims?: readonly (number | null)[];
}

export interface GraphParts {
  nodes: Node[];
  initializers: Initializer[];
  inputs: Port[];
  outputs: Port[];
}

export const CONTRIB_DOMAIN = 'com.microsoft';
const IR_VERSION = 8;
const OPSET = 17;
/** JavaScript cannot tell 1.0 from 1, so attributes of type float are known by name. */
const FLOAT_ATTRIBUTES = new Set(['alpha', 'beta', 'epsilon', 'scale']);

/** A field's number in onnx.proto, and its value: an integer, text, bytes, a float, or a message. */
type Field = readonly [number, number | string | Uint8Array | { float: number } | Field[]];

function write(writer: Writer, fields: Field[]): Writer {
  for (const [id, value] of fields) {
    const tagged = (wireType: number): Writer => writer.uint32((id << 3) | wireType);
    if (typeof value === 'number') tagged(0).int64(value);
    else if (typeof value === 'string') tagged(2).string(value);
    else if (Array.isArray(value)) write(tagged(2).fork(), value).ldelim();
    else if ('float' in value) tagged(5).float(value.float);
    else tagged(2).bytes(value);
  }
  return writer;
}

const field = (id: number, value: Field[1]): Field => [id, value];
const repeated = (id: number, values: readonly Field[1][]): Field[] => values.map((value) => field(id, value));

function attribute([name, value]: [string, Attributes[string]]): Field[] {
  if (typeof value === 'string') return [field(1, name), field(4, value), field(20, 3)];
  if (typeof value !== 'number') return [field(1, name), ...repeated(8, value), field(20, 7)];
  if (FLOAT_ATTRIBUTES.has(name)) return [field(1, name), field(2, { float: value }), field(20, 1)];
  return [field(1, name), field(3, value), field(20, 2)];
}

function node({ domain, type, inputs, outputs, attributes }: Node): Field[] {
  const links = [...repeated(1, inputs), ...repeated(2, outputs)];
  const settings = repeated(5, Object.entries(attributes).map(attribute));
  return [...links, field(3, outputs[0]), field(4, type), ...settings, field(7, domain)];
}

function initializer({ name, type, dims, data }: Initializer): Field[] {
  const head = [...repeated(1, dims), field(2, ELEMENT_TYPES[type]), field(8, name)];
  if (!('location' in data)) return [...head, field(9, data)];
  const entries = Object.entries(data).map(([key, value]) => [field(1, key), field(2, String(value))]);
  return [...head, ...repeated(13, entries), field(14, 1)];
}

function port({ name, type, dims }: Port): Field[] {
  const sizes = dims?.map((size) => field(1, size === null ? [] : [field(1, size)]));
  const tensor = [field(1, ELEMENT_TYPES[type]), ...(sizes ? [field(2, sizes)] : [])];
  return [field(1, name), field(2, [field(1, tensor)])];
}

/** A graph as the bytes of an ONNX `ModelProto`. */
export async function encodeModel({ nodes, initializers, inputs, outputs }: GraphParts): Promise<Uint8Array> {
  const { default: protobuf } = await import('protobufjs/minimal.js');
  const graph = [
    ...repeated(1, nodes.map(node)),
    field(2, 'dialeval'),
    ...repeated(5, initializers.map(initializer)),
    ...repeated(11, inputs.map(port)),
    ...repeated(12, outputs.map(port)),
  ];
  const opsets = repeated(8, [[field(2, OPSET)], [field(1, CONTRIB_DOMAIN), field(2, 1)]]);
  return write(protobuf.Writer.create(), [field(1, IR_VERSION), field(7, graph), ...opsets]).finish();
}

import type { Graph, Value } from '../onnx/graph.js';
import type { Feed, Feeds } from '../onnx/native.js';
import { type Packing, perToken, type Tokens } from './packing.js';

/** Low enough that softmax gives exactly 0, and within the range of fp16. */
const MASKED = -30000;

/**
 * A graph's view of packed texts. Hidden states are `[rows * width, size]`; this declares the inputs that tell the
 * texts in them apart, and fills those inputs for each batch.
 */
export class Layout {
  private readonly inputs = new Map<string, { value: Value; fill: (packing: Packing) => Feed }>();

  constructor(
    private readonly graph: Graph,
    private readonly name: string,
  ) {}

  /** An input that is worked out from each batch. It is declared once, however often it is asked for. */
  input(
    key: string,
    type: 'float32' | 'int32' | 'int64',
    dims: (number | null)[],
    fill: (packing: Packing) => Feed,
  ): Value {
    const name = `${this.name}.${key}`;
    const input = this.inputs.get(name) ?? { value: this.graph.input(name, type, dims), fill };
    this.inputs.set(name, input);
    return input.value;
  }

  /** An input of one whole number per token, such as its id or position. */
  tokenInput(key: string, valuesOf: (text: Tokens) => ArrayLike<number>): Value {
    return this.input(key, 'int32', [null], (packing) => {
      const data = perToken(packing, valuesOf);
      return { data, dims: [data.length] };
    });
  }

  /** `[rows * width, size]` as `[rows, width, size]`. */
  toRows(tokens: Value): Value {
    const shape = this.input('shape', 'int64', [3], ({ rows, width }) => ({
      data: BigInt64Array.from([rows, width, -1], BigInt),
      dims: [3],
    }));
    return this.graph.op('Reshape', [tokens, shape]);
  }

  /** `[rows, 1, width, width]`, added to attention scores so that a token sees only its text, or only its past. */
  attentionBias(sees: 'text' | 'past' = 'text'): Value {
    return this.input(`bias.${sees}`, 'float32', [null, 1, null, null], ({ texts, rows, width, starts }) => {
      const data = new Float32Array(rows * width * width).fill(MASKED);
      texts.forEach(({ ids: { length } }, text) => {
        for (let token = 0; token < length; token++) {
          const from = (starts[text] + token) * width + (starts[text] % width);
          data.fill(0, from, from + (sees === 'past' ? token + 1 : length));
        }
      });
      return { data, dims: [rows, 1, width, width] };
    });
  }

  /** `[texts, size]`: the state of each text's opening token. */
  firstTokens(hidden: Value): Value {
    return this.graph.op('Gather', [hidden, this.input('starts', 'int32', [null], ({ starts }) => indexFeed(starts))]);
  }

  /** `[texts, size]`: the mean state of each text's tokens, the opening and closing ones included. */
  meanOfTokens(hidden: Value): Value {
    const shares = this.input('shares', 'float32', [null, null, null], (packing) => {
      const { texts, rows, width, starts } = packing;
      const { perRow, slots } = slotsOf(packing);
      const data = new Float32Array(rows * perRow * width);
      texts.forEach(({ ids: { length } }, text) => {
        const from = slots[text] * width + (starts[text] % width);
        data.fill(1 / length, from, from + length);
      });
      return { data, dims: [rows, perRow, width] };
    });
    const means = this.graph.op('Flatten', [this.graph.op('MatMul', [shares, this.toRows(hidden)])], { axis: 2 });
    const slots = this.input('slots', 'int32', [null], (packing) => indexFeed(slotsOf(packing).slots));
    return this.graph.op('Gather', [means, slots]);
  }

  feeds(packing: Packing): Feeds {
    return Object.fromEntries([...this.inputs].map(([name, { fill }]) => [name, fill(packing)]));
  }
}

/** Indices for a Gather, of which there is always at least one. */
export function indexFeed(indices: ArrayLike<number>): Feed {
  const data = indices.length ? Int32Array.from(indices) : new Int32Array(1);
  return { data, dims: [data.length] };
}

/** Gives every row as many slots as the fullest has texts, and each text a slot in its row. */
function slotsOf({ rows, width, starts }: Packing): { perRow: number; slots: number[] } {
  const counts = new Int32Array(rows);
  const places = starts.map((start) => counts[Math.floor(start / width)]++);
  const perRow = counts.reduce((most, count) => Math.max(most, count), 1);
  return { perRow, slots: starts.map((start, text) => Math.floor(start / width) * perRow + places[text]) };
}

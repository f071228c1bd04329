import type { Graph, Value } from '../onnx/graph.js';
import type { Feed, Feeds } from '../onnx/native.js';
import { countFrom, type Packing, perToken, type Tokens } from './packing.js';

/** Low enough that softmax gives exactly 0, and within the range of fp16. */
const MASKED = -30000;

/**
 * A graph's view of packed texts. Hidden states are `[tokens, size]`; this declares the inputs that tell the
 * texts in them apart, and fills those inputs for each batch.
 */
export class Layout {
  private readonly inputs = new Map<string, { value: Value; fill: (packing: Packing) => Feed }>();

  constructor(
    private readonly graph: Graph,
    private readonly name: string,
  ) {}

  /** An input that is worked out from each batch. It is declared once, however often it is asked for. */
  input(key: string, type: 'float32' | 'int32', dims: (number | null)[], fill: (packing: Packing) => Feed): Value {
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

  /** `[tokens, size]` as `[rows, width, size]`. The padding repeats the first token. */
  toRows(tokens: Value): Value {
    const sources = this.input('sources', 'int32', [null, null], ({ texts, starts, rows, width, places }) => {
      const data = new Int32Array(rows * width);
      texts.forEach(({ ids }, text) => data.set(countFrom(starts[text], ids.length), places[text]));
      return { data, dims: [rows, width] };
    });
    return this.graph.op('Gather', [tokens, sources]);
  }

  /** `[rows, heads, width, head size]` as `[tokens, heads * head size]`. */
  fromHeads(heads: Value): Value {
    return this.fromRows(this.graph.op('Transpose', [heads], { perm: [0, 2, 1, 3] }));
  }

  /** `[rows, width, ...]` as `[tokens, size]`. */
  fromRows(padded: Value): Value {
    const { graph } = this;
    const rows = graph.op('Flatten', [padded], { axis: 2 });
    const places = this.input('places', 'int32', [null], (packing) =>
      indexFeed(perToken(packing, ({ ids }, text) => countFrom(packing.places[text], ids.length))),
    );
    return graph.op('Gather', [rows, places]);
  }

  /** `[rows, 1, width, width]`, added to attention scores so that a token sees only its text, or only its past. */
  attentionBias(sees: 'text' | 'past' = 'text'): Value {
    return this.input(`bias.${sees}`, 'float32', [null, 1, null, null], ({ texts, rows, width, places }) => {
      const data = new Float32Array(rows * width * width).fill(MASKED);
      texts.forEach(({ ids: { length } }, text) => {
        for (let token = 0; token < length; token++) {
          const from = (places[text] + token) * width + (places[text] % width);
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
      const { texts, rows, width, places } = packing;
      const { perRow, slots } = slotsOf(packing);
      const data = new Float32Array(rows * perRow * width);
      texts.forEach(({ ids: { length } }, text) => {
        const from = slots[text] * width + (places[text] % width);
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

/**
 * Gives every row as many slots as the fullest has texts, and each text a slot in its row. There are at least two,
 * since a product with one row is rounded in another way.
 */
function slotsOf({ rows, width, places }: Packing): { perRow: number; slots: number[] } {
  const counts = new Int32Array(rows);
  const ranks = places.map((place) => counts[Math.floor(place / width)]++);
  const perRow = Math.max(2, ...counts);
  return { perRow, slots: places.map((place, text) => Math.floor(place / width) * perRow + ranks[text]) };
}

import type { Graph, Value } from '../onnx/graph.js';
import type { Feed, Feeds } from '../onnx/binding.js';
import { type Packing, perToken, type Tokens } from './packing.js';

/** Low enough that softmax gives exactly 0, and within the range of fp16. */
const MASKED = -30000;
/** In place of a text's number. */
const [PADDING, EMPTY_SLOT] = [-1, -2];

/** The inputs of a layout, and what the graph has made of them. */
interface Declared {
  readonly fills: Map<string, (packing: Packing) => Feed>;
  readonly values: Map<string, Value>;
}

/**
 * A graph's view of packed texts. Hidden states are `[tokens, size]`; this declares the inputs that tell the
 * texts in them apart, and fills those inputs for each batch. No input has more than a number per token.
 */
export class Layout {
  constructor(
    private readonly graph: Graph,
    private readonly name: string,
    private readonly declared: Declared = { fills: new Map(), values: new Map() },
    private readonly isNarrow = false,
  ) {}

  /** The layout of a last layer that has to give only the state of each text's opening token, as `[texts, size]`. */
  narrowed(): Layout {
    return new Layout(this.graph, this.name, this.declared, true);
  }

  /** A value that is added to the graph once, however often it is asked for. */
  once(key: string, make: () => Value): Value {
    const { values } = this.declared;
    if (!values.has(key)) values.set(key, make());
    return values.get(key)!;
  }

  /** An input that is worked out from each batch. */
  input(key: string, type: 'float32' | 'int32', dims: (number | null)[], fill: (packing: Packing) => Feed): Value {
    const name = `${this.name}.${key}`;
    this.declared.fills.set(name, fill);
    return this.once(key, () => this.graph.input(name, type, dims));
  }

  ids(): Value {
    return this.tokenInput('ids', ({ ids }, token) => ids[token]);
  }

  /** Each token's place in its text, from 0. */
  positions(): Value {
    return this.tokenInput('positions', (_, token) => token);
  }

  /** An input of one whole number per token. */
  tokenInput(key: string, valueOf: (text: Tokens, token: number) => number): Value {
    return this.input(key, 'int32', [null], (packing) => indexFeed(perToken(packing, valueOf)));
  }

  /** `[tokens, size]` as `[rows, width, size]`. The padding repeats the first token. */
  toRows(tokens: Value): Value {
    return this.graph.op('Gather', [tokens, this.sources()]);
  }

  /** Of the states that enter a layer, those whose results are wanted. */
  wanted(hidden: Value): Value {
    if (!this.isNarrow) return hidden;
    return this.graph.op('Gather', [hidden, this.input('starts', 'int32', [null], ({ starts }) => perText(starts))]);
  }

  /** Wanted states as `[rows, width, size]`. If a text has only one, it fills all the text's places. */
  wantedToRows(wanted: Value): Value {
    return this.graph.op('Gather', [wanted, this.isNarrow ? this.owners() : this.sources()]);
  }

  /** The wanted states in `[rows, heads, width, head size]`, with their heads side by side. */
  fromHeads(heads: Value): Value {
    return this.fromRows(this.graph.op('Transpose', [heads], { perm: [0, 2, 1, 3] }));
  }

  /** The wanted states in `[rows, width, ...]`. */
  fromRows(padded: Value): Value {
    const { graph } = this;
    const places = this.isNarrow
      ? this.input('firsts', 'int32', [null], (packing) => perText(packing.places))
      : this.input('places', 'int32', [null], (packing) =>
          indexFeed(perToken(packing, (_, token, text) => packing.places[text] + token)),
        );
    return graph.op('Gather', [graph.op('Flatten', [padded], { axis: 2 }), places]);
  }

  /** `[rows, 1, width, width]`, added to attention scores so that a token sees only its text, or only its past. */
  attentionBias(sees: 'text' | 'past' = 'text'): Value {
    const { graph } = this;
    const maskedUnless = (comparison: string, numbers: Value, bias: Value): Value => {
      const askingAndSeen = [3, 2].map((axis) => graph.op('Unsqueeze', [numbers, graph.integers([1, axis])]));
      return graph.op('Where', [graph.op(comparison, askingAndSeen), bias, graph.floats([MASKED], [])]);
    };
    return this.once(`bias.${sees}`, () =>
      sees === 'past'
        ? maskedUnless('GreaterOrEqual', this.sources(), this.attentionBias())
        : maskedUnless('Equal', this.owners(), graph.floats([0], [])),
    );
  }

  /** `[texts, size]`: the mean state of each text's tokens, the opening and closing ones included. */
  meanOfTokens(hidden: Value): Value {
    const { graph } = this;
    const texts = this.input('slots.texts', 'int32', [null, null, 1], (packing) =>
      perSlot(
        packing,
        (count) => new Int32Array(count).fill(EMPTY_SLOT),
        (text) => text,
      ),
    );
    const shares = this.input('slots.shares', 'float32', [null, null, 1], (packing) =>
      perSlot(
        packing,
        (count) => new Float32Array(count),
        (text) => 1 / packing.texts[text].ids.length,
      ),
    );
    const isOwn = graph.op('Equal', [texts, graph.op('Unsqueeze', [this.owners(), graph.integers([1])])]);
    const weights = graph.op('Where', [isOwn, shares, graph.floats([0], [])]);
    const means = graph.op('Flatten', [graph.op('MatMul', [weights, this.toRows(hidden)])], { axis: 2 });
    const slots = this.input('slots', 'int32', [null], (packing) => indexFeed(slotsOf(packing).slots));
    return graph.op('Gather', [means, slots]);
  }

  feeds(packing: Packing): Feeds {
    return Object.fromEntries([...this.declared.fills].map(([name, fill]) => [name, fill(packing)]));
  }

  /** `[rows, width]`: the token at each place. */
  private sources(): Value {
    return this.input('sources', 'int32', [null, null], (packing) =>
      perPlace(packing, 0, (text, token) => packing.starts[text] + token),
    );
  }

  /** `[rows, width]`: the text at each place. */
  private owners(): Value {
    return this.input('owners', 'int32', [null, null], (packing) => perPlace(packing, PADDING, (text) => text));
  }
}

/** Indices for a Gather, of which there is always at least one. */
export function indexFeed(indices: ArrayLike<number>): Feed {
  const data = new Int32Array(indices.length || 1);
  data.set(indices);
  return { data, dims: [data.length] };
}

/** An index for each text. There are at least two, since a product with one row is rounded in another way. */
const perText = (indices: readonly number[]): Feed => indexFeed(indices.length < 2 ? [indices.at(0) ?? 0, 0] : indices);

function perPlace(packing: Packing, padding: number, valueOf: (text: number, token: number) => number): Feed {
  const { texts, rows, width, places } = packing;
  const data = new Int32Array(rows * width).fill(padding);
  texts.forEach(({ ids }, text) => {
    for (let token = 0; token < ids.length; token++) data[places[text] + token] = valueOf(text, token);
  });
  return { data, dims: [rows, width] };
}

function perSlot(
  packing: Packing,
  empty: (count: number) => Int32Array | Float32Array,
  valueOf: (text: number) => number,
): Feed {
  const { perRow, slots } = slotsOf(packing);
  const data = empty(packing.rows * perRow);
  slots.forEach((slot, text) => (data[slot] = valueOf(text)));
  return { data, dims: [packing.rows, perRow, 1] };
}

/** Gives every row as many slots as the fullest has texts, but at least two, and each text a slot in its row. */
function slotsOf({ rows, width, places }: Packing): { perRow: number; slots: number[] } {
  const counts = new Int32Array(rows);
  const ranks = places.map((place) => counts[Math.floor(place / width)]++);
  const perRow = Math.max(2, ...counts);
  return { perRow, slots: places.map((place, text) => Math.floor(place / width) * perRow + ranks[text]) };
}

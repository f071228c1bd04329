import type { Graph, Value } from '../onnx/graph.js';
import type { Feed } from '../onnx/binding.js';
import type { Plan, Step, Text } from './branch.js';
import { indexFeed } from './layout.js';
import { countFrom, type Packing } from './packing.js';
import type { Pair } from './pairs.js';

/** For each token of one text, its highest cosine with any token of the other. Other numbers follow those. */
export interface BestMatches {
  response: Float32Array;
  reference: Float32Array;
}

const SIDES = ['response', 'reference'] as const;

/** The padded tokens of one step's pairs, as a multiple of the tokens in a batch. */
const MATCHED_PER_ENCODED = 8;

/** Adds the matching of pairs to a graph, among the batch's states and any that are sent again. */
export function addMatching(graph: Graph, hidden: Value, name: string, size: number): void {
  const fresh = graph.op('Div', [hidden, graph.op('ReduceL2', [hidden], { axes: [1] })]);
  const states = graph.op('Concat', [fresh, graph.input(`${name}.waiting`, 'float32', [null, size])], { axis: 0 });
  const [response, reference] = SIDES.map((side) =>
    graph.op('Gather', [states, graph.input(`${name}.${side}`, 'int32', [null, null])]),
  );
  const cosines = graph.op('MatMul', [response, graph.op('Transpose', [reference], { perm: [0, 2, 1] })]);
  graph.output(`${name}.best.response`, graph.op('ReduceMax', [cosines], { axes: [2], keepdims: 0 }));
  graph.output(`${name}.best.reference`, graph.op('ReduceMax', [cosines], { axes: [1], keepdims: 0 }));
  graph.output(`${name}.kept`, graph.op('Gather', [fresh, graph.input(`${name}.keep`, 'int32', [null])]));
}

/**
 * Matches the tokens of pairs in their order, each in the step that encodes the later of its texts, or as soon after
 * that as there is room. States leave the device only if a later step needs them.
 */
export class MatchingPlan implements Plan {
  readonly keepsOrder = true;
  readonly texts: readonly Text[];
  /** For each text, the place of its last pair. */
  private readonly lastUse = new Map<Text, number>();
  private readonly waiting = new Map<Text, Float32Array>();
  private matched = 0;

  constructor(
    private readonly name: string,
    private readonly size: number,
    private readonly pairs: readonly Pair[],
    private readonly deliver: (pair: Pair, matches: BestMatches) => void,
  ) {
    pairs.forEach(({ reference, response }, place) => this.lastUse.set(reference, place).set(response, place));
    this.texts = [...this.lastUse.keys()];
  }

  step(texts: readonly Text[], packing: Packing, tokenBudget: number): Step {
    const { name, size } = this;
    const starts = new Map(texts.map((text, index) => [text, packing.starts[index]]));
    const pairs = this.nextPairs((text) => starts.has(text) || this.waiting.has(text), tokenBudget);
    const isNeededLater = (text: Text): boolean => this.lastUse.get(text)! >= this.matched + pairs.length;
    const kept = texts.filter(isNeededLater);

    const earlier: Text[] = [];
    let filled = 0;
    for (const pair of pairs) {
      for (const side of SIDES) {
        if (starts.has(pair[side])) continue;
        earlier.push(pair[side]);
        starts.set(pair[side], packing.tokens + filled);
        filled += pair[side].ids.length;
      }
    }
    const waiting = new Float32Array(size * (filled || 1));
    for (const text of earlier) waiting.set(this.waiting.get(text)!, (starts.get(text)! - packing.tokens) * size);
    return {
      feeds: {
        [`${name}.waiting`]: { data: waiting, dims: [waiting.length / size, size] },
        [`${name}.response`]: placesOf(pairs, 'response', starts),
        [`${name}.reference`]: placesOf(pairs, 'reference', starts),
        [`${name}.keep`]: indexFeed(kept.flatMap((text) => countFrom(starts.get(text)!, text.ids.length))),
      },
      keep: ({ [`${name}.kept`]: { data } }) => {
        let from = 0;
        for (const text of kept) this.waiting.set(text, data.slice(from, (from += text.ids.length * size)));
        for (const text of earlier) if (!isNeededLater(text)) this.waiting.delete(text);
        this.matched += pairs.length;
      },
      deliver: (results) => {
        const [ofResponses, ofReferences] = SIDES.map((side) => results[`${name}.best.${side}`]);
        pairs.forEach((pair, row) => {
          const response = ofResponses.data.subarray(row * ofResponses.dims[1]);
          this.deliver(pair, { response, reference: ofReferences.data.subarray(row * ofReferences.dims[1]) });
        });
      },
    };
  }

  isBehind(): boolean {
    return this.nextPairs((text) => this.waiting.has(text), 0).length > 0;
  }

  /** The next pairs whose texts are encoded: as many as fit in a step once they are padded, and at least one. */
  private nextPairs(isEncoded: (text: Text) => boolean, tokenBudget: number): Pair[] {
    let [end, responseWidth, referenceWidth] = [this.matched, 0, 0];
    for (; end < this.pairs.length; end++) {
      const { response, reference } = this.pairs[end];
      responseWidth = Math.max(responseWidth, response.ids.length);
      referenceWidth = Math.max(referenceWidth, reference.ids.length);
      const tokens = (end + 1 - this.matched) * (responseWidth + referenceWidth);
      const isFull = end > this.matched && tokens > MATCHED_PER_ENCODED * tokenBudget;
      if (isFull || !isEncoded(response) || !isEncoded(reference)) break;
    }
    return this.pairs.slice(this.matched, end);
  }
}

/** A row of places per text. A short text repeats its last token, which changes no maximum and so needs no mask. */
function placesOf(pairs: readonly Pair[], side: (typeof SIDES)[number], starts: ReadonlyMap<Text, number>): Feed {
  const texts = pairs.map((pair) => pair[side]);
  const width = texts.reduce((most, text) => Math.max(most, text.ids.length), 1);
  const data = new Int32Array(Math.max(texts.length, 1) * width);
  texts.forEach((text, row) => {
    const start = starts.get(text)!;
    for (let token = 0; token < width; token++)
      data[row * width + token] = start + Math.min(token, text.ids.length - 1);
  });
  return { data, dims: [data.length / width, width] };
}

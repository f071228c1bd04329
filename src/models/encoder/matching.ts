import { groupBy } from '../../hierarchy/units.js';
import type { Value } from '../onnx/graph.js';
import type { Feed } from '../onnx/native.js';
import type { Branch, Step, Text } from './branch.js';
import { indexFeed, type Layout } from './layout.js';
import type { Network } from './network.js';
import { countFrom, type Packing } from './packing.js';
import { countUses, orderPairs, type Pair } from './pairs.js';

/** For each token of one text, its highest cosine with any token of the other. */
export interface BestMatches {
  response: Float32Array;
  reference: Float32Array;
}

const SIDES = ['response', 'reference'] as const;

/** The padded tokens of one step's pairs, as a multiple of the tokens in a batch. */
const MATCHED_PER_ENCODED = 8;

/**
 * Matches the tokens of pairs in the encoder's own graph, in the step that encodes the later of a pair's texts.
 * States leave the device only if a later step needs them.
 */
export class MatchingBranch implements Branch {
  readonly keepsOrder = true;
  readonly sharedLayers: number;
  readonly texts: readonly Text[];
  private readonly uses: Map<Text, number>;
  private readonly pairsOf = new Map<Text, Pair[]>();
  private readonly waiting = new Map<Text, Float32Array>();
  /** Pairs whose texts are both encoded, and that did not fit in their step. */
  private overdue: Pair[] = [];
  private name = '';
  private size = 0;

  constructor(
    readonly layers: number,
    pairs: readonly Pair[],
    private readonly deliver: (pair: Pair, matches: BestMatches) => void,
  ) {
    this.sharedLayers = layers;
    const ordered = orderPairs(pairs);
    this.uses = countUses(ordered);
    this.texts = [...this.uses.keys()];
    for (const side of SIDES) {
      for (const [text, own] of groupBy(ordered, (pair) => pair[side])) {
        this.pairsOf.set(text, this.pairsOf.get(text)?.concat(own) ?? own);
      }
    }
  }

  finishGraph(network: Network, hidden: Value, _: Layout, name: string): void {
    const { graph } = network;
    this.name = name;
    this.size = network.checkpoint.config.dim === undefined ? network.setting('hidden_size') : network.setting('dim');
    const fresh = graph.op('Div', [hidden, graph.op('ReduceL2', [hidden], { axes: [1] })]);
    const states = graph.op('Concat', [fresh, graph.input(`${name}.waiting`, 'float32', [null, this.size])], {
      axis: 0,
    });
    const [response, reference] = SIDES.map((side) =>
      graph.op('Gather', [states, graph.input(`${name}.${side}`, 'int32', [null, null])]),
    );
    const cosines = graph.op('MatMul', [response, graph.op('Transpose', [reference], { perm: [0, 2, 1] })]);
    graph.output(`${name}.best.response`, graph.op('ReduceMax', [cosines], { axes: [2], keepdims: 0 }));
    graph.output(`${name}.best.reference`, graph.op('ReduceMax', [cosines], { axes: [1], keepdims: 0 }));
    graph.output(`${name}.kept`, graph.op('Gather', [fresh, graph.input(`${name}.keep`, 'int32', [null])]));
  }

  step(texts: readonly Text[], packing: Packing, tokenBudget: number): Step {
    const { name, size } = this;
    const starts = new Map(texts.map((text, index) => [text, packing.starts[index]]));
    const isEncoded = (text: Text): boolean => starts.has(text) || this.waiting.has(text);
    const touched = [...new Set(texts.flatMap((text) => this.pairsOf.get(text)!))];
    const ready = this.overdue.concat(touched.filter((pair) => isEncoded(pair.response) && isEncoded(pair.reference)));
    const pairs = ready.slice(0, countThatFit(ready, MATCHED_PER_ENCODED * tokenBudget));
    const used = countUses(pairs);
    const kept = texts.filter((text) => this.uses.get(text)! > (used.get(text) ?? 0));

    const earlier = [...used.keys()].filter((text) => !starts.has(text));
    const waiting = new Float32Array(size * (earlier.reduce((sum, text) => sum + text.ids.length, 0) || 1));
    let filled = 0;
    for (const text of earlier) {
      waiting.set(this.waiting.get(text)!, filled * size);
      starts.set(text, packing.tokens + filled);
      filled += text.ids.length;
    }
    return {
      feeds: {
        [`${name}.waiting`]: { data: waiting, dims: [waiting.length / size, size] },
        [`${name}.response`]: placesOf(
          pairs.map((pair) => pair.response),
          starts,
        ),
        [`${name}.reference`]: placesOf(
          pairs.map((pair) => pair.reference),
          starts,
        ),
        [`${name}.keep`]: indexFeed(kept.flatMap((text) => [...countFrom(starts.get(text)!, text.ids.length)])),
      },
      take: (results) => {
        let from = 0;
        for (const text of kept) {
          this.waiting.set(text, results[`${name}.kept`].data.slice(from, (from += text.ids.length * size)));
        }
        for (const [text, count] of used) {
          this.uses.set(text, this.uses.get(text)! - count);
          if (this.uses.get(text) === 0) this.waiting.delete(text);
        }
        this.overdue = ready.slice(pairs.length);
        pairs.forEach((pair, row) => {
          const [response, reference] = SIDES.map((side) => {
            const { data, dims } = results[`${name}.best.${side}`];
            return data.subarray(row * dims[1], row * dims[1] + pair[side].ids.length);
          });
          this.deliver(pair, { response, reference });
        });
      },
    };
  }

  isBehind(): boolean {
    return this.overdue.length > 0;
  }
}

/** How many pairs from the first, and at least one, hold no more than so many tokens once padded. */
function countThatFit(pairs: readonly Pair[], tokens: number): number {
  let [response, reference] = [0, 0];
  const firstOver = pairs.findIndex((pair, place) => {
    response = Math.max(response, pair.response.ids.length);
    reference = Math.max(reference, pair.reference.ids.length);
    return place > 0 && (place + 1) * (response + reference) > tokens;
  });
  return firstOver === -1 ? pairs.length : firstOver;
}

/** A row of places per text. A short text repeats its last token, which changes no maximum and so needs no mask. */
function placesOf(texts: readonly Text[], starts: ReadonlyMap<Text, number>): Feed {
  const width = texts.reduce((most, text) => Math.max(most, text.ids.length), 1);
  const data = new Int32Array(Math.max(texts.length, 1) * width);
  texts.forEach((text, row) => {
    const start = starts.get(text)!;
    for (let token = 0; token < width; token++)
      data[row * width + token] = start + Math.min(token, text.ids.length - 1);
  });
  return { data, dims: [data.length / width, width] };
}

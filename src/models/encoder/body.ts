import type { Architecture } from '../architectures/architecture.js';
import type { Value } from '../onnx/graph.js';
import type { Feeds } from '../onnx/binding.js';
import type { Depth } from './branch.js';
import { indexFeed, Layout } from './layout.js';
import type { Network } from './network.js';
import { pack, type Packing, perToken, type Tokens } from './packing.js';

/** Where a branch's last layer ends. */
interface Tip {
  network: Network;
  hidden: Value;
  layout: Layout;
}

/** The layers that every token of a branch goes through. */
const wholeLayersOf = ({ layers, readsFirstTokens }: Depth): number => (readsFirstTokens ? layers - 1 : layers);

/**
 * The layers of a pass: a trunk that every text goes through, then each branch's own layers, for which the texts
 * that the branch needs are packed anew on the device.
 */
export class Body {
  readonly tips: readonly Tip[];
  private readonly trunk: Layout;

  constructor(architecture: Architecture, base: Network, branches: readonly Depth[]) {
    const { graph } = base;
    const climb = ({ network, hidden, layout }: Tip, from: number, to: number): Tip => {
      for (let index = from; index < to; index++) hidden = architecture.layer(network, hidden, index, layout);
      return { network, hidden, layout };
    };
    this.trunk = new Layout(graph, 'trunk');
    const shared = Math.min(...branches.map((branch) => Math.min(branch.sharedLayers, wholeLayersOf(branch))));
    const fork = climb({ network: base, hidden: architecture.embed(base, this.trunk), layout: this.trunk }, 0, shared);
    this.tips = branches.map((branch, index) => {
      const start = { ...fork, network: base.adapted(branch.adapter, `adapter${index}`) };
      if (branches.length > 1) {
        start.hidden = graph.op('Gather', [fork.hidden, graph.input(`sources${index}`, 'int32', [null])]);
        start.layout = new Layout(graph, `layout${index}`);
      }
      const whole = wholeLayersOf(branch);
      const tip = climb(start, shared, whole);
      return whole < branch.layers ? climb({ ...tip, layout: tip.layout.narrowed() }, whole, branch.layers) : tip;
    });
  }

  /** The inputs for a batch, given each branch's part of it, and how each part lies at its tip. */
  feed(batch: readonly Tokens[], parts: readonly (readonly Tokens[])[]): { feeds: Feeds; packings: Packing[] } {
    const whole = pack(batch);
    const feeds = this.trunk.feeds(whole);
    if (this.tips.length === 1) return { feeds, packings: [whole] };
    const starts = new Map(batch.map((text, index) => [text, whole.starts[index]]));
    const packings = parts.map((part) => pack(part));
    packings.forEach((packing, index) => {
      Object.assign(feeds, this.tips[index].layout.feeds(packing));
      const sources = packing.texts.map((text) => starts.get(text)!);
      feeds[`sources${index}`] = indexFeed(perToken(packing, (_, token, text) => sources[text] + token));
    });
    return { feeds, packings };
  }
}

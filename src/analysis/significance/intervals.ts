import type { Turn } from '../../hierarchy/levels.js';
import { groupBy } from '../../hierarchy/units.js';
import { hasStatistics, pool } from '../../scoring/pool.js';
import type { ScoredCounts, ScoredMetric, ScoredSums } from '../../scoring/run.js';
import { bootstrapSums } from '../../stats/bootstrap.js';
import { normalQuantile, tQuantile } from '../../stats/distributions.js';
import { seededRandom } from '../../stats/random.js';
import { subsampledError } from '../../stats/subsample.js';
import type { StandardError } from '../../stats/welch.js';
import { dealIntoBlocks, ItemBlocks, numberOf } from './blocks.js';

const MOST_BLOCKS = { sums: 2000, counts: 500 };
/** Fewer dialogs than this can all agree by luck, which is no ground for an interval of no width. */
const FEWEST_ALIKE = 6;

/** `units` is the effective number of dialogs, which is lower where a few long ones hold most of the turns. */
export interface Uncertainty extends StandardError {
  interval: [number, number];
}

/** A standard error, and how far the interval reaches to each side, per unit of Student's t. */
interface Reach {
  error: number;
  below: number;
  above: number;
}

type Blocks = readonly (readonly Turn[])[];

/** A 95% interval for a metric's value on some turns, from resampling whole dialogs; `null` if they are too few. */
export function intervalOf(scored: ScoredMetric, turns: readonly Turn[], seed: number): [number, number] | null {
  return uncertaintyOf(scored, turns, seed)?.interval ?? null;
}

export function uncertaintyOf(scored: ScoredMetric, turns: readonly Turn[], seed: number): Uncertainty | null {
  const defined = turns.filter((turn) => hasStatistics(scored, turn));
  const dialogs = [...groupBy(defined, (turn) => turn.dialog).values()];
  const value = dialogs.length < 2 ? null : pool(scored, defined).value;
  if (value === null) return null;

  const random = seededRandom(seed);
  const blockOf = dealIntoBlocks(dialogs.length, MOST_BLOCKS[scored.kind], random);
  const blocks = [...groupBy(dialogs.keys(), (dialog) => blockOf[dialog]).values()].map((members) =>
    members.flatMap((dialog) => dialogs[dialog]),
  );
  const reach =
    scored.kind === 'sums' ? bootstrapped(scored, blocks, value, random) : subsampled(scored, blocks, random);
  if (!reach || (dialogs.length < FEWEST_ALIKE && reach.error <= 1e-12 * Math.abs(value))) return null;

  // Kish's effective sample size.
  const units = Math.max(2, defined.length ** 2 / blocks.reduce((sum, block) => sum + block.length ** 2, 0));
  const t = tQuantile(0.975, units - 1);
  const [least, most] = scored.metric.range(scored.options);
  const low = Math.min(value, Math.max(least, value - t * reach.below));
  const high = Math.max(value, Math.min(most, value + t * reach.above));
  return { interval: [low, high], error: reach.error, units };
}

/** The percentile interval, which is too narrow for few dialogs, stretched as Student's interval is for a mean. */
function bootstrapped(scored: ScoredSums, blocks: Blocks, value: number, random: () => number): Reach | null {
  const { metric, options, columns } = scored;
  const table = new Float64Array(blocks.length * columns.width);
  blocks.forEach((turns, block) => turns.forEach((turn) => columns.addTo(table, turn.index, block * columns.width)));
  const spread = bootstrapSums(table, columns.width, (sums) => numberOf(metric.value(sums, options, false)), random);
  if (!spread) return null;
  const unbias = Math.sqrt(blocks.length / (blocks.length - 1));
  return {
    error: unbias * spread.deviation,
    below: (unbias * (value - spread.low)) / normalQuantile(0.975),
    above: (unbias * (spread.high - value)) / normalQuantile(0.975),
  };
}

/** Subsamples give the width alone. Their values lie higher, since they are smaller. */
function subsampled({ metric, options, columns }: ScoredCounts, blocks: Blocks, random: () => number): Reach | null {
  const items = new ItemBlocks(blocks.length);
  blocks.forEach((turns, block) => turns.forEach((turn) => items.add(block, columns.get(turn.index))));
  const valueOf = (chosen: readonly number[]): number => numberOf(metric.value(items.counts(chosen), options));
  const error = subsampledError(blocks.length, valueOf, random);
  return error === null ? null : { error, below: error, above: error };
}

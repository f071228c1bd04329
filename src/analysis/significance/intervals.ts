import type { Turn } from '../../hierarchy/levels.js';
import { groupBy, type Unit } from '../../hierarchy/units.js';
import { meanOfTurns, type SumsMetric } from '../../metrics/metric.js';
import { hasStatistics, pool, sumsOf } from '../../scoring/pool.js';
import type { ScoredCounts, ScoredMetric, ScoredSums } from '../../scoring/run.js';
import { bootstrapSums } from '../../stats/bootstrap.js';
import { normalQuantile, tQuantile } from '../../stats/distributions.js';
import { seededRandom } from '../../stats/random.js';
import { subsampledError } from '../../stats/subsample.js';
import type { StandardError } from '../../stats/welch.js';
import { wilsonInterval } from '../../stats/wilson.js';
import { dealIntoBlocks, numberOf } from './blocks.js';
import { AT_ONCE, ItemBlocks } from './item-blocks.js';

const MOST_BLOCKS = { sums: 2000, counts: 500 };
/** Fewer dialogs than this can all agree by luck, which is no ground for an interval of no width. */
const FEWEST_ALIKE = 6;
/** Within this many standard errors of a bound, a share rests on too few events for resampling. */
const NEAR_BOUND = 5;
const FEW_EVENTS = 30;

/** `units` is the effective number of dialogs, which is lower where a few long ones hold most of the turns. */
export interface Uncertainty extends StandardError {
  interval: [number, number];
  /** Set where the value rests on a few rare events, so that its standard error says little. */
  isSkewed?: boolean;
}

/** A standard error, and how far the interval reaches to each side, per unit of Student's t. */
interface Reach {
  error: number;
  below: number;
  above: number;
}

type Dialogs = readonly (readonly Turn[])[];

/** A 95% interval for a metric's value on some turns, from resampling whole dialogs; `null` if they are too few. */
export function intervalOf(scored: ScoredMetric, turns: readonly Turn[], seed: number): [number, number] | null {
  return uncertaintyOf(scored, turns, seed)?.interval ?? null;
}

export function dialogsWithStatistics(scored: ScoredMetric, turns: readonly Turn[]): Turn[][] {
  return [
    ...groupBy(
      turns.filter((turn) => hasStatistics(scored, turn)),
      (turn) => turn.dialog,
    ).values(),
  ];
}

function isWithheld(scored: ScoredMetric, dialogs: Dialogs): boolean {
  if (scored.kind !== 'sums' || !scored.metric.fewestDialogs) return false;
  return dialogs.filter((turns) => sumsOf(scored, turns)[0] !== 0).length < scored.metric.fewestDialogs(scored.options);
}

/** Says which metrics have no interval for some of these units, because it would not hold. */
export function withheldNotes(metrics: readonly ScoredMetric[], units: readonly Unit[]): string[] {
  const withheld = metrics.filter((scored) =>
    units.some(({ turns }) => isWithheld(scored, dialogsWithStatistics(scored, turns))),
  );
  if (withheld.length === 0) return [];
  return [
    `No interval is given for ${withheld.map(({ id }) => id).join(', ')} where too few dialogs show it for the interval to hold (docs/statistics.md).`,
  ];
}

export function uncertaintyOf(scored: ScoredMetric, turns: readonly Turn[], seed: number): Uncertainty | null {
  const dialogs = dialogsWithStatistics(scored, turns);
  const defined = dialogs.flat();
  const value = dialogs.length < 2 || isWithheld(scored, dialogs) ? null : pool(scored, turns).value;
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
  const hasRareEvents = rareEventsOf(scored, defined).length > 0;
  const ofShare = hasRareEvents ? undefined : rareShareInterval(scored, dialogs, value, reach.error);
  const [low, high] = ofShare ?? [value - t * reach.below, value + t * reach.above];
  const [least, most] = scored.metric.range(scored.options);
  const interval: [number, number] = [Math.min(value, Math.max(least, low)), Math.max(value, Math.min(most, high))];
  return { interval, error: reach.error, units, isSkewed: hasRareEvents || ofShare !== undefined };
}

/**
 * Resampling cannot show events that a sample is too small to hold, and gives no width at all where it has none. So a
 * mean near 0 or 1, where most dialogs are at that bound, gets Wilson's interval for as many trials as its standard
 * error is worth (Korn and Graubard 1998).
 */
function rareShareInterval(
  scored: ScoredMetric,
  dialogs: Dialogs,
  value: number,
  error: number,
): [number, number] | undefined {
  const bound = Math.round(value);
  if (
    !(scored.kind === 'sums' && (scored.metric.isMean ?? scored.metric.value === meanOfTurns)) ||
    !(value >= 0 && value <= 1) ||
    Math.abs(value - bound) > NEAR_BOUND * error
  )
    return undefined;
  const values = dialogs.map((turns) => pool(scored, turns).value ?? bound);
  const atBound = values.filter((each) => each === bound).length;
  if (values.some((each) => each < 0 || each > 1) || 2 * atBound <= dialogs.length) return undefined;
  return wilsonInterval(value, error > 0 ? (value * (1 - value)) / error ** 2 : dialogs.length);
}

function rareEventsOf(scored: ScoredMetric, turns: readonly Turn[]): NonNullable<SumsMetric['rareEvents']> {
  if (scored.kind !== 'sums' || !scored.metric.rareEvents) return [];
  const sums = sumsOf(scored, turns);
  return scored.metric.rareEvents.filter(([slot, size]) => sums[slot] < FEW_EVENTS * size);
}

/** The percentile interval, which is too narrow for few dialogs, stretched as Student's interval is for a mean. */
function bootstrapped(scored: ScoredSums, blocks: Dialogs, value: number, random: () => number): Reach | null {
  const { metric, options, columns } = scored;
  const table = new Float64Array(blocks.length * columns.width);
  blocks.forEach((turns, block) => turns.forEach((turn) => columns.addTo(table, turn.index, block * columns.width)));
  const rare = rareEventsOf(scored, blocks.flat());
  const spread = bootstrapSums(
    table,
    columns.width,
    (sums) => numberOf(metric.value(sums, options, false)),
    random,
    rare,
  );
  if (!spread) return null;
  const unbias = Math.sqrt(blocks.length / (blocks.length - 1));
  const error = unbias * spread.deviation;
  if (metric.dependsOnSize?.(options)) {
    // Resamples drift from the value as the value does from that of endless text, so the interval reaches the other way.
    const drift = spread.mean - value;
    return { error, below: error + Math.max(0, drift), above: error + Math.max(0, -drift) };
  }
  const perT = (reach: number): number => (unbias * reach) / normalQuantile(0.975);
  return { error, below: perT(value - spread.low), above: perT(spread.high - value) };
}

/** Subsamples give the width alone. Their values lie higher, since they are smaller. */
function subsampled({ metric, options, columns }: ScoredCounts, blocks: Dialogs, random: () => number): Reach | null {
  const lists = blocks.map((turns) => turns.flatMap(({ index }) => [...columns.idsOf(index)]));
  const items = new ItemBlocks(lists, columns.vocabulary.length);
  function valuesOf(samples: readonly (readonly number[])[]): number[] {
    const holders = new Int32Array(blocks.length);
    samples.slice(0, AT_ONCE).forEach((sample, bit) => sample.forEach((block) => (holders[block] |= 1 << bit)));
    const values = items
      .itemsOf(holders, Math.min(samples.length, AT_ONCE))
      .map((counted) => numberOf(metric.value(counted, options)));
    return samples.length > AT_ONCE ? [...values, ...valuesOf(samples.slice(AT_ONCE))] : values;
  }
  const error = subsampledError(blocks.length, valuesOf, random);
  return error === null ? null : { error, below: error, above: error };
}

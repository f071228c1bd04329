import type { Corpus, Fields, Turn } from '../hierarchy/levels.js';
import type { CountsMetric, Metric, Reason, SumsMetric, TurnPredictions } from '../metrics/metric.js';
import type { OptionValues } from '../metrics/options.js';
import type { Note } from '../observer.js';
import { CountColumns, SumColumns } from './columns.js';
import { parseSignature } from './signature.js';

interface ScoredBase {
  readonly id: string;
  /** Of the metric when it made these statistics, which in a saved run may be an earlier one. */
  readonly version: number;
  readonly options: OptionValues;
  /** `name:value` fields joined by bars. */
  readonly signature: string;
  /** By turn index, for the turns that have any. */
  readonly evidence: Map<number, string>;
}

export interface ScoredSums extends ScoredBase {
  readonly kind: 'sums';
  readonly metric: SumsMetric;
  readonly columns: SumColumns;
}

export interface ScoredCounts extends ScoredBase {
  readonly kind: 'counts';
  readonly metric: CountsMetric;
  readonly columns: CountColumns;
}

/** One metric's statistics for every turn of a run. */
export type ScoredMetric = ScoredSums | ScoredCounts;

export interface Sample {
  /** The number of dialogs asked for, per system. */
  dialogs: number;
  seed: number;
}

export interface Shard {
  /** Counts from 1. */
  index: number;
  count: number;
  /** Of the whole input as it was read, with any references from another file. */
  digest: string;
  /** For each turn, its place in the whole input. */
  positions: readonly number[];
}

/** Scored conversations: all that analyses and reports need, with no model or lexicon. */
export interface Run {
  readonly corpus: Corpus;
  readonly metrics: readonly ScoredMetric[];
  /** By turn index, where the predictors ran. */
  readonly predictions?: readonly (TurnPredictions | undefined)[];
  /** The preset that chose the options, if any. */
  readonly preset?: string;
  /** The flags, such as `--emotion-lexicon`, without which its values cannot be computed again. */
  readonly resourceFlags: readonly string[];
  /** Whether reasoning and stop tokens were kept in the replies. A run of an early release may not say. */
  readonly raw?: boolean;
  /** What the models ran on, if any ran. */
  readonly device?: string;
  readonly sample?: Sample;
  /** In a sample, how many turns each system had in the whole input. */
  readonly sampledFrom?: Fields<number>;
  readonly shard?: Shard;
  readonly notes: readonly Note[];
}

/** One turn's statistics, of either kind. */
export type Statistics = ArrayLike<number> | readonly string[];

export function emptyScored(
  { metric, version, options, signature }: Omit<ScoredBase, 'id' | 'evidence'> & { metric: Metric },
  turns: number,
): ScoredMetric {
  const base = { id: metric.id, version, options, signature, evidence: new Map<number, string>() };
  return metric.kind === 'sums'
    ? { ...base, kind: 'sums', metric, columns: new SumColumns(turns) }
    : { ...base, kind: 'counts', metric, columns: new CountColumns(turns) };
}

export function record(scored: ScoredMetric, turn: number, statistics: Statistics | Reason): void {
  if (typeof statistics === 'string') scored.columns.reasons.set(turn, statistics);
  else if (scored.kind === 'sums') scored.columns.set(turn, statistics as ArrayLike<number>);
  else scored.columns.set(turn, statistics as readonly string[]);
}

/** Gives a turn of `to` what a turn of `from` has. */
export function copyRecord(from: ScoredMetric, turn: number, to: ScoredMetric, place: number): void {
  record(to, place, from.columns.reasons.get(turn) ?? from.columns.get(turn));
  const evidence = from.evidence.get(turn);
  if (evidence !== undefined) to.evidence.set(place, evidence);
}

/** Whether a metric's statistics belong to whole dialogs, and are carried by the first turn of each. */
export function isOfDialogs({ signature }: ScoredMetric): boolean {
  return parseSignature(signature).get('of') === 'dialogs';
}

export function signaturesOf({ metrics }: Run): Record<string, string> {
  return Object.fromEntries(metrics.map(({ id, signature }) => [id, signature]));
}

/** A turn's evidence by metric, if it has any. */
export function evidenceOf(metrics: readonly ScoredMetric[], { index }: Turn): Record<string, string> | undefined {
  const showing = metrics.filter(({ evidence }) => evidence.has(index));
  return showing.length > 0
    ? Object.fromEntries(showing.map(({ id, evidence }) => [id, evidence.get(index)!]))
    : undefined;
}

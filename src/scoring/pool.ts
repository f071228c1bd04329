import type { Turn } from '../hierarchy/levels.js';
import type { Details, Reason, Value } from '../metrics/metric.js';
import type { CountColumns } from './columns.js';
import type { ScoredMetric, ScoredSums } from './run.js';
import { parseSignature } from './signature.js';

/** One metric on one unit. */
export interface Pooled {
  value: number | null;
  /** The turns that the value rests on; 0 where it is `null`. */
  defined: number;
  /** The other turns, counted by reason. */
  undefined?: Record<Reason, number>;
  details?: Details;
}

/** A metric's value from the pooled statistics of some turns. `single` says that the unit is at turn level. */
export function pool(scored: ScoredMetric, turns: readonly Turn[], single = false): Pooled {
  const reasons = reasonsOf(scored, turns);
  const defined = reasons ? Object.values(reasons).reduce((rest, count) => rest - count, turns.length) : turns.length;
  if (defined === 0) return { value: null, defined, undefined: reasons, details: undefined };

  let value: Value;
  let details: Details | undefined;
  if (scored.kind === 'sums') {
    const sums = sumsOf(scored, turns);
    value = scored.metric.value(sums, scored.options, single);
    details = scored.metric.details?.(sums, scored.options);
  } else {
    const counts = countsOf(scored.columns, turns);
    const total = counts.reduce((sum, count) => sum + count, 0);
    value = scored.metric.value({ distinct: counts.length, total, counts: () => counts }, scored.options);
  }
  if (typeof value === 'string') {
    return { value: null, defined: 0, undefined: { ...reasons, [value]: (reasons?.[value] ?? 0) + defined }, details };
  }
  if (!Number.isFinite(value)) throw new Error(`${scored.id} gave ${value} in place of a value or a reason`);
  return { value, defined, undefined: reasons, details };
}

function reasonsOf({ columns }: ScoredMetric, turns: readonly Turn[]): Record<Reason, number> | undefined {
  let counts: Record<Reason, number> | undefined;
  for (const turn of turns) {
    const reason = columns.reasons.get(turn.index);
    if (reason !== undefined) (counts ??= {})[reason] = (counts[reason] ?? 0) + 1;
  }
  return counts;
}

/** A turn's own value. */
export function turnValue(scored: ScoredMetric, turn: Turn): number | null {
  return pool(scored, [turn], true).value;
}

export function hasStatistics({ columns }: ScoredMetric, turn: Turn): boolean {
  return columns.reasons.get(turn.index) === undefined;
}

/** How many dialogs a value rests on, if the metric has one value for each dialog. */
export function dialogsBehind(scored: ScoredMetric, turns: readonly Turn[]): number | undefined {
  if (parseSignature(scored.signature).get('of') !== 'dialogs') return undefined;
  return new Set(turns.filter((turn) => hasStatistics(scored, turn)).map(({ dialog }) => dialog)).size;
}

export function sumsOf({ columns }: ScoredSums, turns: readonly Turn[]): Float64Array {
  const sums = new Float64Array(columns.width);
  for (const turn of turns) columns.addTo(sums, turn.index);
  return sums;
}

/** All zeros between calls. Shared, since a tally per unit would cost the whole vocabulary for each turn. */
let tally = new Uint32Array(0);

/** How often each distinct item occurs in some turns. */
function countsOf(columns: CountColumns, turns: readonly Turn[]): Uint32Array {
  if (tally.length < columns.vocabulary.length) tally = new Uint32Array(columns.vocabulary.length);
  const seen: number[] = [];
  for (const turn of turns) {
    for (const id of columns.idsOf(turn.index)) if (tally[id]++ === 0) seen.push(id);
  }
  const counts = new Uint32Array(seen.length);
  seen.forEach((id, place) => {
    counts[place] = tally[id];
    tally[id] = 0;
  });
  return counts;
}

import { isBlank, type Level, type Predictions, type Turn } from '../hierarchy/levels.js';
import { type UnitKey, unitsOf } from '../hierarchy/units.js';
import type { Details } from '../metrics/metric.js';
import type { JudgeCost } from '../models/judge/judge.js';
import { pool } from '../scoring/pool.js';
import { evidenceOf, isOfDialogs, type Run } from '../scoring/run.js';
import type { Verdict } from './checks/checks.js';
import { failedTurns } from './checks/counterparts.js';
import type { Group } from './groups.js';
import { type PassK, passKOf } from './pass-k.js';
import type { Provenance } from './provenance.js';
import { intervalOf } from './significance/intervals.js';

export interface ScoreRow extends UnitKey, Partial<PassK> {
  /** The value of the field named by `by`. */
  group?: string;
  turns: number;
  /** Responses with no text. They are scored like any other. */
  blank: number;
  scores: Record<string, number | null>;
  /** For each metric, the turns that its value does not rest on, counted by reason. */
  undefined: Record<string, Record<string, number>>;
  /** For some metrics, their parts, their level of chance, or the counts behind them. */
  details?: Record<string, Details>;
  ci?: Record<string, [number, number] | null>;
  /** For some metrics, what shows why a turn, or a dialog that was judged whole, got its value. */
  evidence?: Record<string, string>;
  signals?: Predictions;
  reference_signals?: Predictions;
}

export interface ScoreResult<Rows = ScoreRow[]> extends Provenance, Verdict {
  schema: 1;
  level: Level;
  by?: string;
  /** The metric behind the rows' `pass_k`. */
  pass_k_metric?: string;
  /** What the models ran on, if any ran. */
  device?: string;
  /** Under `dryRun`, what the judge would need. */
  dry_run?: JudgeCost;
  rows: Rows;
}

/** A result whose rows are made as they are read, each time that they are read. */
export interface Scoring {
  run: Run;
  result: ScoreResult<Iterable<ScoreRow>>;
}

/** With a seed, rows have intervals. `passK` names the metric whose pass^k they get. */
export function* rowsOf(
  run: Run,
  groups: readonly Group[],
  level: Level,
  seed: number | undefined,
  passK?: string,
): Generator<ScoreRow> {
  const passing = run.metrics.find(({ id }) => id === passK);
  const failures = new Set(passing ? failedTurns(run) : []);
  const ofDialogs = level === 'dialog' ? run.metrics.filter(isOfDialogs) : [];
  for (const { group, turns: members } of groups) {
    for (const { key, turns } of unitsOf(members, level)) {
      const row = rowOf(run, group === undefined ? key : { group, ...key }, turns, level === 'turn');
      const evidence = ofDialogs.length > 0 && evidenceOf(ofDialogs, turns[0].dialog.turns[0]);
      if (evidence) row.evidence = evidence;
      if (seed !== undefined)
        row.ci = Object.fromEntries(run.metrics.map((scored) => [scored.id, intervalOf(scored, turns, seed)]));
      yield passing ? Object.assign(row, passKOf(passing, turns, failures)) : row;
    }
  }
}

function rowOf(run: Run, key: UnitKey & { group?: string }, turns: readonly Turn[], single: boolean): ScoreRow {
  const counts = { turns: turns.length, blank: turns.filter(isBlank).length, scores: {}, undefined: {} };
  // A spread would give every row a hidden class of its own in V8's old space: a gigabyte for a million rows.
  const row: ScoreRow = Object.assign({}, key, counts);
  for (const scored of run.metrics) {
    const pooled = pool(scored, turns, single);
    row.scores[scored.id] = pooled.value;
    if (pooled.undefined) row.undefined[scored.id] = pooled.undefined;
    if (pooled.details) (row.details ??= {})[scored.id] = pooled.details;
  }
  const evidence = single && evidenceOf(run.metrics, turns[0]);
  if (evidence) row.evidence = evidence;
  const predictions = single ? run.predictions?.[turns[0].index] : undefined;
  if (predictions?.signals) row.signals = predictions.signals;
  if (predictions?.referenceSignals) row.reference_signals = predictions.referenceSignals;
  return row;
}

import { InputError } from '../errors.js';
import { type Corpus, isBlank, type Level, type Predictions, type Turn } from '../hierarchy/levels.js';
import { type UnitKey, unitsOf } from '../hierarchy/units.js';
import type { Details } from '../metrics/metric.js';
import { type Observer, UNOBSERVED } from '../observer.js';
import type { Input } from '../readers/read.js';
import { loadRun } from '../scoring/load.js';
import { DEFAULT_SEED, type RunOptions } from '../scoring/options.js';
import { pool } from '../scoring/pool.js';
import type { Run } from '../scoring/run.js';
import { checkOutFolder } from '../scoring/saved/folder.js';
import { type CheckOptions, planChecks, runChecks, type Verdict } from './checks/checks.js';
import { type Group, groupsOf, withinGroups } from './groups.js';
import { intervalOf } from './significance/intervals.js';
import { type Provenance, provenanceOf } from './provenance.js';
import { readingNotes } from './reading-notes.js';

export interface ScoreOptions extends RunOptions, CheckOptions {
  level?: Level;
  /** Adds 95% intervals, at the levels of agent and system. */
  intervals?: boolean;
  /** A folder to save the run in. */
  out?: string;
  /** Saves the run's tables as Parquet too. */
  parquet?: boolean;
}

export interface ScoreRow extends UnitKey {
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
  signals?: Predictions;
  reference_signals?: Predictions;
}

export interface ScoreResult<Rows = ScoreRow[]> extends Provenance, Verdict {
  schema: 1;
  level: Level;
  by?: string;
  /** What the models ran on, if any ran. */
  device?: string;
  rows: Rows;
}

/** A result whose rows are made as they are read, each time that they are read. */
export interface Scoring {
  run: Run;
  result: ScoreResult<Iterable<ScoreRow>>;
}

export async function score(input: Input, options: ScoreOptions, observer: Observer = UNOBSERVED): Promise<Scoring> {
  const { level = 'system', by, out, intervals } = options;
  if (options.parquet && out === undefined) throw new InputError('--parquet needs --out DIR');
  if (intervals && (level === 'turn' || level === 'dialog')) {
    throw new InputError(
      `intervals resample whole dialogs, so a ${level} has none (use --level agent or --level system)`,
    );
  }
  if (out !== undefined) checkOutFolder(out);
  const plan = await planChecks(options);
  const like = options.metrics === undefined && options.preset === undefined ? plan.baseline : undefined;
  const chosen = like && { metrics: like.metrics.map(({ id }) => id), preset: like.preset };
  const checkInput = ({ turns }: Corpus): void => void groupsOf(turns, by);
  const run = await loadRun(input, { ...options, ...chosen, alsoMetrics: plan.metrics, checkInput }, observer);
  const groups = groupsOf(run.corpus.turns, by);
  const notes = readingNotes(run, groups, level);
  for (const note of notes) observer.note(note);
  const grouped = await withinGroups(run, by);
  const verdict = runChecks(plan, run, grouped, observer);
  if (out !== undefined) await (await import('../scoring/saved/save.js')).saveRun(out, run, options);

  const seed = intervals ? (options.seed ?? DEFAULT_SEED) : undefined;
  const rows = { [Symbol.iterator]: () => rowsOf(grouped, groups, level, seed) };
  const provenance = provenanceOf({ ...run, notes: [...run.notes, ...notes] });
  const few = level === 'agent' || level === 'system';
  return {
    run,
    result: {
      schema: 1,
      level,
      ...(by && { by }),
      ...provenance,
      ...(run.device && { device: run.device }),
      rows: few ? [...rows] : rows,
      ...verdict,
    },
  };
}

/** With a seed, rows have intervals. */
function* rowsOf(run: Run, groups: readonly Group[], level: Level, seed: number | undefined): Generator<ScoreRow> {
  for (const { group, turns: members } of groups) {
    for (const { key, turns } of unitsOf(members, level)) {
      const row = rowOf(run, group === undefined ? key : { group, ...key }, turns, level === 'turn');
      if (seed !== undefined)
        row.ci = Object.fromEntries(run.metrics.map((scored) => [scored.id, intervalOf(scored, turns, seed)]));
      yield row;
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
  const predictions = single ? run.predictions?.[turns[0].index] : undefined;
  if (predictions?.signals) row.signals = predictions.signals;
  if (predictions?.referenceSignals) row.reference_signals = predictions.referenceSignals;
  return row;
}

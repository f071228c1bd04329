import { type CheckPlan, parseTolerance, runChecks } from '../analysis/checks/checks.js';
import { minCoverageOf } from '../analysis/checks/coverage.js';
import { parseGate } from '../analysis/checks/gate-syntax.js';
import { groupsOf, withinGroups } from '../analysis/groups.js';
import { provenanceOf } from '../analysis/provenance.js';
import { readingNotes } from '../analysis/reading-notes.js';
import { rowsOf, type ScoreResult, type Scoring } from '../analysis/score.js';
import { withheldNotes } from '../analysis/significance/intervals.js';
import { InputError } from '../errors.js';
import type { Level } from '../hierarchy/levels.js';
import { unitsOf } from '../hierarchy/units.js';
import { isJudged } from '../metrics/judge/index.js';
import { findPreset, type Preset } from '../metrics/presets.js';
import { type RecordingObserver, stopIfAborted } from '../observer.js';
import type { Input } from '../readers/read.js';
import { junit } from '../reports/formats/junit.js';
import { summary } from '../reports/formats/summary.js';
import { scoreOutput } from '../reports/views/score.js';
import { loadRun, splitInput } from '../scoring/load.js';
import type { RunPlan } from '../scoring/plan.js';
import type { Run } from '../scoring/run.js';
import { openRun, savedMetricIds } from '../scoring/saved/open.js';
import { type MetricChoice, selectMetrics } from '../scoring/selection.js';
import { planOf, seedOf } from './options/plan.js';
import type { Settings } from './options/settings.js';
import { OPTION_TABLES } from './options/tables.js';
import type { RunOptions, SaveOptions } from './options/types.js';
import { checkOutputs } from './outputs.js';
import { startCommand } from './start.js';
import { writeOutput } from './write.js';

export interface ScoreOptions extends RunOptions, SaveOptions {
  /** What a row stands for; `system` by default. */
  level?: Level;
  /** `meta.FIELD`: one set of rows for each value of a field. Gates then hold for every group. */
  by?: string;
  /** Adds 95% intervals, at the levels of agent and system. */
  intervals?: boolean;
  /** `i/n`, with i from 1: scores one of n parts. */
  shard?: string;
  /** The systems to score and check, as a list or joined by commas. The baseline's other systems may then be missing. */
  systems?: string | readonly string[];
  /** Bounds, such as `bertscore>=0.85`, `max(repetition)<=0.5` or `v2:p05(length)>3`. */
  gate?: string | readonly string[];
  /** The folder of a saved run to check for regressions from. */
  baseline?: string;
  /** The drop, in the metric's own units, or the share of new faults that is let through: a number for all metrics, or `METRIC=NUMBER`. */
  tolerance?: number | string | readonly (number | string)[];
  /** Makes a baseline check fail if it is inconclusive. */
  strict?: boolean;
  /** The least share of turns that a check may rest on; 0.9 by default. */
  minCoverage?: number | string;
  /** `order` pairs turns by row number where ids and texts cannot. */
  pairBy?: 'auto' | 'order';
  /** Scores, checks and writes nothing. The result has no rows, and its `dry_run` says what the judge would need. */
  dryRun?: boolean;
  /** A file for the checks, as JUnit XML. */
  junit?: string;
  /** A file for the scores and checks, as Markdown. */
  summary?: string;
}

/** Scores at one level. A failed check does not reject: it makes `passed` false. */
export async function score(input: Input, options: ScoreOptions = {}): Promise<ScoreResult> {
  const { result } = await scoreLazily(input, options);
  return { ...result, rows: [...result.rows] };
}

/** As `score`, but the rows of turns and dialogs are made as they are read, so that a million are never held at once. */
export async function scoreLazily(input: Input, options: ScoreOptions = {}): Promise<Scoring> {
  const { settings, observer } = await startCommand(OPTION_TABLES.score, options);
  const { level = 'system', by, intervals } = settings;
  const hasFewRows = level === 'agent' || level === 'system';
  if (intervals && !hasFewRows) {
    throw new InputError(
      `intervals resample whole dialogs, so a ${level} has none (use --level agent or --level system)`,
    );
  }
  const checks = await planChecks(settings);
  const plan = await planOf(
    settings,
    checks.gates.map(({ metric }) => metric),
  );
  const choice = likeBaseline(plan.choice, checks.baseline);
  const dropsSystems = checks.baseline?.corpus.systems.some(
    ({ name }) => plan.subset.systems?.includes(name) === false,
  );
  const dropsTurns = plan.subset.sample !== undefined && checks.baseline?.sample === undefined;
  const files = { '--junit': settings.junit, '--summary': settings.summary };
  // Saving a run over its baseline brings the baseline up to date, unless that would take systems or turns out of it.
  const replaceable = { runs: runsKeptWhole(input, { ...plan, choice }), baseline: !dropsSystems && !dropsTurns };
  checkOutputs(input, settings, { files, saves: 'run', replaceable });
  if (settings.dryRun) return dryRun(input, { ...plan, choice }, level, observer);
  const run = await loadRun(input, { ...plan, choice, checkInput: ({ turns }) => groupsOf(turns, by) }, observer);

  const groups = groupsOf(run.corpus.turns, by);
  for (const note of readingNotes(run, groups, level)) observer.note(note);
  if (intervals)
    for (const note of withheldNotes(
      run.metrics,
      groups.flatMap(({ turns }) => [...unitsOf(turns, level)]),
    ))
      observer.note(note);
  const provenance = provenanceOf(run, observer.notes);
  const verdict = await runChecks(
    {
      ...checks,
      expected: selectMetrics(choice, run.metrics).map(({ metric }) => metric.id),
      presetTolerances: tolerancesOf(choice.preset ?? run.preset ?? checks.baseline?.preset),
    },
    run,
    plan.scoring,
  );
  for (const note of verdict.baseline?.notes ?? []) observer.note(note);
  const grouped = withinGroups(run, by);
  const rows = { [Symbol.iterator]: () => rowsOf(grouped, groups, level, intervals ? checks.seed : undefined) };
  const scoring: Scoring = {
    run,
    result: {
      schema: 1,
      level,
      ...(by && { by }),
      ...provenance,
      ...(run.device && { device: run.device }),
      rows: hasFewRows ? [...rows] : rows,
      ...verdict,
    },
  };
  await stopIfAborted(observer);
  await writeFiles(scoring, settings);
  return scoring;
}

/** Runs only the judge's metrics, for which the plan's judge counts the calls in place of making them. */
async function dryRun(input: Input, plan: RunPlan, level: Level, observer: RecordingObserver): Promise<Scoring> {
  const run = await loadRun(input, { ...plan, choice: { ...plan.choice, only: isJudged } }, observer);
  const provenance = provenanceOf(run, observer.notes);
  const cost = plan.scoring.models.judge?.cost;
  return { run, result: { schema: 1, level, ...provenance, dry_run: cost, rows: [], passed: true, gates: [] } };
}

/** Does all that can fail before any scoring. The baseline is read whole, so the new run may be saved in its place. */
async function planChecks(settings: Settings<ScoreOptions>): Promise<Omit<CheckPlan, 'expected'>> {
  const {
    gate = [],
    tolerance = [],
    baseline,
    by,
    pairBy = 'auto',
    ignoreSignatures = false,
    strict = false,
    systems,
  } = settings;
  if (tolerance.length > 0 && baseline === undefined) throw new InputError('--tolerance needs --baseline RUN');
  return {
    gates: gate.map(parseGate),
    tolerances: new Map(tolerance.map(String).map(parseTolerance)),
    minCoverage: minCoverageOf(settings.minCoverage),
    pairBy,
    ignoreSignatures,
    strict,
    systems,
    seed: seedOf(settings),
    by,
    baseline: baseline === undefined ? undefined : await openRun(baseline),
  };
}

function tolerancesOf(preset: string | undefined): Preset['tolerances'] {
  return preset === undefined ? undefined : findPreset(preset).tolerances;
}

/** Where the user chose no metrics, those of the baseline are scored, under its preset. */
function likeBaseline(choice: MetricChoice, baseline: Run | undefined): MetricChoice {
  if (!baseline || choice.metrics || choice.preset !== undefined) return choice;
  return { ...choice, implied: baseline.metrics.map(({ id }) => id), preset: baseline.preset };
}

/** The saved runs among the input all of whose turns and metrics the new run will have. */
function runsKeptWhole(input: Input, { subset, choice }: RunPlan): string[] {
  if (subset.sample ?? subset.shard ?? subset.systems) return [];
  const asked =
    choice.metrics ?? choice.implied ?? (choice.preset === undefined ? undefined : findPreset(choice.preset).metrics);
  return splitInput(input).folders.filter(
    (folder) => !asked || savedMetricIds(folder).every((id) => asked.includes(id)),
  );
}

async function writeFiles(scoring: Scoring, files: Settings<ScoreOptions>): Promise<void> {
  const { run, result } = scoring;
  // Arrow takes a while to load, and most runs save nothing.
  if (files.out !== undefined) await (await import('../scoring/saved/save.js')).saveRun(files.out, run, files.parquet);
  if (files.junit !== undefined) writeOutput('--junit', files.junit, junit(result));
  if (files.summary !== undefined) writeOutput('--summary', files.summary, summary(result, scoreOutput(scoring)));
}

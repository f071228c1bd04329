import { accepted, type Verdict } from '../analysis/checks/checks.js';
import { groupsOf, withinGroups } from '../analysis/groups.js';
import { missingRepeatNotes } from '../analysis/pass-k.js';
import { provenanceOf } from '../analysis/provenance.js';
import { readingNotes } from '../analysis/reading-notes.js';
import { rowsOf, type ScoreResult, type ScoreRow, type Scoring } from '../analysis/score.js';
import { withheldNotes } from '../analysis/significance/intervals.js';
import { InputError } from '../errors.js';
import type { Level } from '../hierarchy/levels.js';
import { unitsOf } from '../hierarchy/units.js';
import { failed } from '../metrics/chatbot/failed.js';
import { isJudged } from '../metrics/judge/index.js';
import { findPreset } from '../metrics/presets.js';
import { type RecordingObserver, stopIfAborted } from '../observer.js';
import type { Input } from '../readers/read.js';
import { junit } from '../reports/formats/junit.js';
import { summary } from '../reports/formats/summary.js';
import { scoresAlone } from '../reports/views/score.js';
import { loadRun, splitInput } from '../scoring/load.js';
import type { RunPlan } from '../scoring/plan.js';
import { savedMetricIds } from '../scoring/saved/open.js';
import { likeBaseline, maskerFor, planChecks, verdictOn } from './checks.js';
import { planOf } from './options/plan.js';
import type { Options, Settings } from './options/settings.js';
import { checkOutputs, identityOf } from './outputs.js';
import { startCommand } from './start.js';
import { writeOutput } from './write.js';

export type ScoreOptions = Options<'score'>;

/** Scores at one level. A failed check does not reject: it makes `passed` false. */
export async function score(input: Input, options: ScoreOptions = {}): Promise<ScoreResult> {
  const { result } = await scoreLazily(input, options);
  return { ...result, rows: [...result.rows] };
}

/** As `score`, but the rows of turns and dialogs are made as they are read, so that a million are never held at once. */
export async function scoreLazily(input: Input, options: ScoreOptions = {}): Promise<Scoring> {
  const { settings, observer } = await startCommand('score', options);
  const { level, by, intervals, out, baseline, accept, passK } = settings;
  const hasFewRows = level === 'agent' || level === 'system';
  if (intervals && !hasFewRows) {
    throw new InputError(
      `intervals resample whole dialogs, so a ${level} has none (use --level agent or --level system)`,
    );
  }
  if (passK !== undefined && level !== 'system')
    throw new InputError('--pass-k compares the agents of a system, so it needs --level system');
  const replacesBaseline = out !== undefined && baseline !== undefined && identityOf(out) === identityOf(baseline);
  if (accept && !replacesBaseline)
    throw new InputError('--accept replaces a baseline, so it needs --baseline X --out X, with the same folder twice');
  const checks = await planChecks(input, settings);
  const plan = await planOf(
    settings,
    checks.gates.map(({ metric }) => metric).concat(passK === undefined ? [] : [passK, failed.id]),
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
  if (passK !== undefined) for (const note of missingRepeatNotes(run.corpus)) observer.note(note);
  const { signatures, ...provenance } = provenanceOf(run, observer.notes);
  const { verdict: found } = await verdictOn(run, checks, { ...plan, choice }, observer);
  const verdict = accept ? accepted(found) : withRemedy(found, input, baseline);
  const keepsBaseline = replacesBaseline && !verdict.passed && !accept;
  if (keepsBaseline) verdict.baseline?.notes.push(`${baseline} stays as it is, since a check failed`);

  const isForCi = verdict.gates.length > 0 || (baseline ?? settings.junit ?? settings.summary) !== undefined;
  const masker = isForCi ? maskerFor(run, checks) : undefined;
  const masked = <Value>(value: Value): Value => masker?.maskAll(value) ?? value;
  const grouped = withinGroups(run, by);
  const rows = {
    *[Symbol.iterator](): Generator<ScoreRow> {
      for (const row of rowsOf(grouped, groups, level, intervals ? checks.seed : undefined, passK)) yield masked(row);
    },
  };
  const scoring: Scoring = {
    run,
    result: {
      schema: 1,
      level,
      ...(by && { by }),
      ...(passK && { pass_k_metric: passK }),
      signatures,
      ...masked(provenance),
      ...(run.device && { device: run.device }),
      rows: hasFewRows ? [...rows] : rows,
      ...masked(verdict),
    },
  };
  for (const note of scoring.result.baseline?.notes ?? []) observer.note(note);
  await stopIfAborted(observer);
  await writeFiles(scoring, { ...settings, out: keepsBaseline ? undefined : out });
  return scoring;
}

/** Gives a failed baseline check the command with which a team takes on a known fault or a removed test. */
function withRemedy(verdict: Verdict, input: Input, folder?: string): Verdict {
  if (folder === undefined || verdict.baseline?.passed !== false) return verdict;
  const word = (path: string): string => (/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", `'\\''`)}'`);
  const items: readonly unknown[] = [input].flat();
  const files = items.every((item) => typeof item === 'string') ? items.map(word).join(' ') : 'INPUT';
  const command = `dialeval score ${files} --baseline ${word(folder)} --out ${word(folder)} --accept`;
  const remedy = `If these changes are meant, run this with your other options: ${command}`;
  return { ...verdict, baseline: { ...verdict.baseline, remedy } };
}

/** Runs only the judge's metrics, for which the plan's judge counts the calls in place of making them. */
async function dryRun(input: Input, plan: RunPlan, level: Level, observer: RecordingObserver): Promise<Scoring> {
  const run = await loadRun(input, { ...plan, choice: { ...plan.choice, only: isJudged } }, observer);
  const provenance = provenanceOf(run, observer.notes);
  const cost = plan.scoring.models.judge?.cost;
  return { run, result: { schema: 1, level, ...provenance, dry_run: cost, rows: [], passed: true, gates: [] } };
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

async function writeFiles(scoring: Scoring, files: Settings<'score'>): Promise<void> {
  const { run, result } = scoring;
  // Arrow takes a while to load, and most runs save nothing.
  if (files.out !== undefined) await (await import('../scoring/saved/save.js')).saveRun(files.out, run, files.parquet);
  if (files.junit !== undefined) writeOutput('--junit', files.junit, junit(result));
  if (files.summary !== undefined) writeOutput('--summary', files.summary, summary(result, scoresAlone(scoring)));
}

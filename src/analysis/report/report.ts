import { sum } from 'simple-statistics';
import { type Corpus, type Dialog, LEVELS, type Turn } from '../../hierarchy/levels.js';
import { countUnits, groupBy } from '../../hierarchy/units.js';
import { recording, type RecordingObserver } from '../../observer.js';
import { VERSION } from '../../package.js';
import type { Run, ScoredMetric } from '../../scoring/run.js';
import { counterpartsOf, failedTurns } from '../checks/counterparts.js';
import { profileMeasure } from '../profile/measure.js';
import { type Provenance, provenanceOf } from '../provenance.js';
import { leaderboard, type LeaderboardOptions, type LeaderboardRow } from '../ranking/leaderboard.js';
import type { SharedTask } from '../../scoring/submissions/gather.js';
import { readingNotes } from '../reading-notes.js';
import type { ReportDetail, ReportProfile, ReportSummary, ReportSystem, ReportVerdict } from './data.js';
import { detailOf } from './detail.js';
import { correlationMatrix, turnValues } from './distributions.js';
import { itemsOf } from './items.js';
import { leadIn } from './lead.js';
import { ratedDimensions } from './ratings.js';
import { canBePassed, repeatsOf } from './repeats.js';
import { dialogsToShow } from './sample.js';
import { verdictOf, type VerdictSettings } from './verdict.js';

export interface ReportSettings extends VerdictSettings, Pick<LeaderboardOptions, 'primary' | 'pairBy' | 'seed'> {
  title?: string;
  /** Joins the files' ratings into one data set. */
  pool?: boolean;
  task?: SharedTask;
  baseline?: Run;
}

export interface Report {
  summary: ReportSummary;
  detail?: ReportDetail;
  provenance: Provenance;
}

/** All that the report shows. */
export async function reportOn(run: Run, settings: ReportSettings, observer: RecordingObserver): Promise<Report> {
  const { corpus, metrics } = run;
  const { pairBy, seed, task, noText } = settings;
  const analysis = recording(observer);
  for (const note of readingNotes(run, [corpus], 'system')) analysis.note(note);
  for (const note of settings.verdict.baseline?.notes ?? []) analysis.note(note);
  const board = await leaderboard(
    run,
    { primary: settings.primary, pairBy, seed, isMissing: task?.isMissing },
    analysis,
  );
  const ranked = Array.from(groupBy(board.rows, ({ system }) => system).values(), systemOf);

  const turnsBySystem = groupBy(corpus.turns, ({ dialog }) => dialog.agent.system.name);
  const systems = new Map(ranked.map(({ name }) => [name, turnsBySystem.get(name)!]));
  const items = itemsOf([...systems.values()], pairBy);
  const verdict = verdictOf(run, settings);
  const shown = dialogsToShow([...systems.values()], items, seed);
  for (const dialog of citedDialogs(corpus, verdict)) shown.add(dialog);
  const shownTurns = corpus.turns.filter(({ dialog }) => shown.has(dialog));
  if (shownTurns.length < corpus.turns.length) {
    analysis.note(
      `The lists of turns and the correlations between metrics are a sample: ${shownTurns.length} of ${corpus.turns.length} turns.`,
    );
  }

  const values = metrics.map((scored) => turnValues(scored, corpus.turns));
  const failures = new Set(failedTurns(run));
  const passable = metrics.filter((scored, place) => canBePassed(scored, values[place]));
  const fallen = verdict?.checks.find(
    ({ outcome, metric }) => outcome !== 'passed' && metric && metric in board.directions,
  );
  const primary = settings.primary ?? fallen?.metric ?? board.primary;
  // What was noted while reading may quote the input, so a page without text has only the notes of this analysis.
  const provenance = provenanceOf(run, (noText ? analysis : observer).notes);
  const summary: ReportSummary = {
    title: settings.title ?? 'Dialogue evaluation',
    version: VERSION,
    counts: countUnits(corpus),
    notes: [...(noText ? unrankedNotes(task) : []), ...provenance.notes],
    metrics: metrics.map((scored) => ({
      id: scored.id,
      description: scored.metric.description,
      direction: board.directions[scored.id],
      signature: scored.signature,
      profile: profileOf(scored, corpus.turns),
      lead: leadIn(board, scored.id),
    })),
    primary: metrics.findIndex(({ id }) => id === primary),
    systems: ranked.map((system) => ({
      ...system,
      repeats: repeatsOf(systems.get(system.name)!, passable, failures, !noText),
    })),
    dimensions: ratedDimensions(run, settings.pool),
    between: correlationMatrix(values, shownTurns),
    verdict,
  };
  if (noText) return { summary, provenance };
  const baseline = settings.baseline && {
    run: settings.baseline,
    systems: counterpartsOf(run, settings.baseline, [], pairBy),
  };
  return { summary, provenance, detail: detailOf(run, { systems, items, shown, values, baseline }) };
}

/** From one system's rows of the leaderboard. */
function systemOf(rows: readonly LeaderboardRow[]): ReportSystem {
  const [{ system, turns, missing }] = rows;
  const standings = rows.map(({ score, ci, rank, withheld, undefined: reasons }) => ({
    score,
    ci,
    rank,
    reason: score === null ? Object.keys(reasons ?? {}).join(', ') : undefined,
    leftOut: score !== null && reasons ? sum(Object.values(reasons)) : undefined,
    withheld,
  }));
  return { name: system, turns, missing, standings };
}

/** A sample keeps these, so that a check leads to its dialogs. */
function citedDialogs({ systems }: Corpus, verdict: ReportVerdict | undefined): Dialog[] {
  return (verdict?.checks ?? []).flatMap(({ system, turns }) => {
    const agents = systems.find(({ name }) => name === system)?.agents;
    return turns.flatMap(
      ({ agent, dialog }) =>
        agents?.find(({ name }) => name === agent)?.dialogs.find(({ name }) => name === dialog) ?? [],
    );
  });
}

function unrankedNotes(task: SharedTask | undefined): string[] {
  const unusable = task?.submissions.filter(({ error }) => error !== undefined) ?? [];
  return unusable.map(({ system }) => `${system} is not ranked, as its file could not be used.`);
}

function profileOf(scored: ScoredMetric, turns: readonly Turn[]): ReportProfile | undefined {
  const profile = profileMeasure(scored, turns);
  if (!profile) return undefined;
  const { icc, ci } = profile.stability;
  return { shares: LEVELS.toReversed().map((level) => profile.levels[level].share), icc, ci };
}

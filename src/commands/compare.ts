import { groupsOf, withinGroups } from '../analysis/groups.js';
import { provenanceOf } from '../analysis/provenance.js';
import { type CompareResult, leaderboard } from '../analysis/ranking/leaderboard.js';
import { readingNotes } from '../analysis/reading-notes.js';
import { stopIfAborted } from '../observer.js';
import type { Input } from '../readers/read.js';
import { saveTables } from '../reports/formats/arrow.js';
import { compareTables } from '../reports/views/leaderboard.js';
import type { RunPlan } from '../scoring/plan.js';
import { loadEntrants } from './entrants.js';
import { planOf, seedOf } from './options/plan.js';
import { OPTION_TABLES } from './options/tables.js';
import type { RunOptions, SaveOptions } from './options/types.js';
import { checkOutputs } from './outputs.js';
import { startCommand } from './start.js';

export interface CompareOptions extends RunOptions, SaveOptions {
  /** The metric that orders the systems; by default the first that has a direction. */
  primary?: string;
  /** `meta.FIELD`: a leaderboard for each value of a field. */
  by?: string;
  /** `order` pairs turns by row number where ids and texts cannot. */
  pairBy?: 'auto' | 'order';
}

/** Ranks systems, with intervals and paired tests. With `references`, each input file is a submission to a shared task. */
export async function compare(input: Input, options: CompareOptions = {}): Promise<CompareResult> {
  const { settings, observer } = await startCommand(OPTION_TABLES.compare, options);
  const { primary, by, pairBy = 'auto' } = settings;
  checkOutputs(input, settings, { saves: 'result' });
  const plan: RunPlan = {
    ...(await planOf(settings, primary === undefined ? [] : [primary])),
    checkInput: ({ turns }) => groupsOf(turns, by),
  };
  const { run, task } = await loadEntrants(input, plan, pairBy, observer);

  // Groups are not compared with each other, so their sizes may differ.
  for (const group of groupsOf(run.corpus.turns, by)) {
    for (const note of readingNotes(run, [group], 'system')) observer.note(note);
  }
  const ranking = { primary, by, pairBy, seed: seedOf(settings), isMissing: task?.isMissing };
  const board = await leaderboard(withinGroups(run, by), ranking, observer);
  const result: CompareResult = {
    schema: 1,
    ...provenanceOf(run, observer.notes),
    ...board,
    ...(task && { submissions: task.submissions }),
  };
  await stopIfAborted(observer);
  if (settings.out !== undefined) await saveTables(settings.out, compareTables(result), result, settings.parquet);
  return result;
}

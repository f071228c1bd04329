import { groupsOf, withinGroups } from '../analysis/groups.js';
import { provenanceOf } from '../analysis/provenance.js';
import { casesOf } from '../analysis/ranking/cases.js';
import { checkNamed, type CompareResult, leaderboard } from '../analysis/ranking/leaderboard.js';
import { firstSeeds } from '../analysis/ranking/seeds.js';
import { readingNotes } from '../analysis/reading-notes.js';
import { InputError } from '../errors.js';
import { stopIfAborted } from '../observer.js';
import type { Input } from '../readers/read.js';
import { saveTables } from '../reports/formats/arrow.js';
import { compareTables } from '../reports/views/leaderboard.js';
import { splitInput } from '../scoring/load.js';
import type { RunPlan } from '../scoring/plan.js';
import { isRunFolder } from '../scoring/saved/folder.js';
import { loadEntrants } from './inputs/entrants.js';
import { planOf } from './options/plan.js';
import type { Options } from './options/settings.js';
import { checkOutputs } from './outputs.js';
import { startCommand } from './start.js';

export type CompareOptions = Options<'compare'>;

/** Ranks systems, with intervals and paired tests. With `references`, each input file is a submission to a shared task. */
export async function compare(input: Input, options: CompareOptions = {}): Promise<CompareResult> {
  const { settings, observer } = await startCommand('compare', options);
  const { primary, by, pairBy, against, systems, bestPerTeam, paper, intervals = false, cases, out, seed } = settings;
  checkOutputs(input, settings, { saves: 'result' });
  if (against !== undefined && systems?.some((name) => `/${against}`.endsWith(`/${name}`)) === false)
    throw new InputError(`--against ${against} is not among the --systems: add it there`);
  const plan: RunPlan = {
    ...(await planOf(settings, primary === undefined ? [] : [primary])),
    checkInput(corpus) {
      groupsOf(corpus.turns, by);
      // Saved runs hold systems that are not in this corpus.
      if (against !== undefined && splitInput(input).folders.length === 0) checkNamed('--against', [against], corpus);
    },
  };
  const { run, task } = await loadEntrants(input, plan, { primary, pairBy, seed, bestPerTeam }, observer);

  // Groups are not compared with each other, so their sizes may differ. Seeds are scored one by one.
  for (const { turns } of groupsOf(run.corpus.turns, by)) {
    const scored = paper ? firstSeeds(turns, pairBy) : turns;
    for (const note of readingNotes(run, [{ turns: scored }], 'system')) observer.note(note);
  }
  const ranking = { primary, by, pairBy, seed, against, systems, findSeeds: paper, isMissing: task?.isMissing };
  const board = await leaderboard(withinGroups(run, by), ranking, observer);
  const found = cases === undefined ? undefined : casesOf(run, board, { ...ranking, count: cases }, observer);
  const holdsRun = out !== undefined && isRunFolder(out);
  if (holdsRun) observer.note(`${out} holds a saved run, whose table of turns is left as it is.`);
  const result: CompareResult = {
    schema: 1,
    ...provenanceOf(run, observer.notes),
    ...board,
    ...(task && { submissions: task.submissions }),
    ...(found && { cases: found }),
    ...(paper && { paper: { preset: run.preset, intervals } }),
  };
  await stopIfAborted(observer);
  if (out !== undefined)
    await saveTables(out, compareTables(result), result, settings.parquet, holdsRun ? undefined : run);
  return result;
}

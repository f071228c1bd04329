import { checkNamed, type LeaderboardOptions } from '../../analysis/ranking/leaderboard.js';
import { keepBestPerTeam } from '../../analysis/ranking/teams.js';
import { InputError } from '../../errors.js';
import type { Observer } from '../../observer.js';
import type { Input, ReadOptions } from '../../readers/read.js';
import { scoreCorpus } from '../../scoring/corpus.js';
import { loadRun } from '../../scoring/load.js';
import type { RunPlan } from '../../scoring/plan.js';
import type { Run } from '../../scoring/run.js';
import { gatherSubmissions, type SharedTask } from '../../scoring/submissions/gather.js';
import { planOf } from '../options/plan.js';

/** Scores the systems that `compare` and `report` rank. With references, each file is a submission to a shared task. */
export async function loadEntrants(
  input: Input,
  plan: RunPlan,
  options: Pick<LeaderboardOptions, 'primary' | 'pairBy' | 'seed'> & { bestPerTeam?: boolean },
  observer: Observer,
): Promise<{ run: Run; task?: SharedTask }> {
  const { references } = plan.reading;
  const { pairBy, bestPerTeam } = options;
  if (references === undefined) {
    if (bestPerTeam) throw new InputError('--best-per-team is for a shared task: give its gold file with --references');
    const run = await loadRun(input, plan, observer);
    if (run.corpus.turns.length === 0) throw new InputError('the input has no turns to compare');
    return { run };
  }
  const task = await gatherSubmissions(input, { ...plan.reading, references, byOrder: pairBy === 'order' }, observer);
  checkNamed('--systems', plan.subset.systems ?? [], task.corpus);
  const run = await scoreCorpus(task.corpus, plan, observer);
  return bestPerTeam ? keepBestPerTeam(run, task, options, observer) : { run, task };
}

/** The systems under the names that `compare` gives them, for a command that needs no score. A run needs one, so it has `length`. */
export async function loadUnscored(
  input: Input,
  settings: Parameters<typeof planOf>[0] & ReadOptions,
  observer: Observer,
): Promise<Run> {
  const { pairBy = 'auto', seed = 0, columnsOfRatings } = settings;
  const plan = await planOf({ ...settings, rubric: undefined, metrics: ['length'] });
  const reading = { ...plan.reading, columnsOfRatings };
  return (await loadEntrants(input, { ...plan, reading }, { pairBy, seed }, observer)).run;
}

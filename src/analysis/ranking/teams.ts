import { posix } from 'node:path';
import { groupBy } from '../../hierarchy/units.js';
import type { Observer } from '../../observer.js';
import { assemble } from '../../scoring/assemble.js';
import type { Run } from '../../scoring/run.js';
import type { SharedTask } from '../../scoring/submissions/gather.js';
import { type LeaderboardOptions, standingsOf } from './leaderboard.js';

/** Keeps each team's best entry in the primary metric, so that no team's other entries push a rival down the ranks. */
export function keepBestPerTeam(
  run: Run,
  task: SharedTask,
  options: LeaderboardOptions,
  observer: Observer,
): { run: Run; task: SharedTask } {
  const teams = new Map(task.submissions.flatMap(({ system, team, error }) => (error ? [] : [[system, team]])));
  const standings = standingsOf(run, { ...options, isMissing: task.isMissing });
  const replacements = new Map<string, string>();
  for (const [best, ...others] of groupBy(standings, (system) => teams.get(system)).values())
    for (const system of others) replacements.set(system, best);
  if (replacements.size === 0) {
    const remedy = hasTeamFolders(task) ? '' : ' To group them, name one folder that holds a folder for each team.';
    observer.note(`No team has several entries.${remedy}`);
    return { run, task };
  }
  const kept = run.corpus.turns.filter(({ dialog }) => !replacements.has(dialog.agent.system.name));
  const best = assemble(
    run,
    kept.map((turn) => ({ run, turn })),
    run.corpus.sources,
  );
  const submissions = task.submissions.map((submission) =>
    submission.error ? submission : { ...submission, replaced_by: replacements.get(submission.system) },
  );
  return { run: best, task: { ...task, submissions } };
}

/** True if the only input holds a team's folder, or one of several inputs holds two. */
function hasTeamFolders({ submissions }: SharedTask): boolean {
  const folders = new Set(submissions.flatMap(({ system, team }) => (team === system ? [] : team)));
  const inputs = [...folders].map((folder) => posix.dirname(folder));
  return inputs.includes('.') || new Set(inputs).size < inputs.length;
}

import { groupsOf } from '../analysis/groups.js';
import { reportOn } from '../analysis/report/report.js';
import { InputError } from '../errors.js';
import { stopIfAborted } from '../observer.js';
import type { Input } from '../readers/read.js';
import { html } from '../reports/formats/html.js';
import type { RunPlan } from '../scoring/plan.js';
import { isResultFolder } from '../scoring/saved/folder.js';
import { likeBaseline, maskerFor, planChecks, verdictOn } from './checks.js';
import { loadEntrants } from './inputs/entrants.js';
import { planOf } from './options/plan.js';
import type { Options } from './options/settings.js';
import { checkOutputs } from './outputs.js';
import { startCommand } from './start.js';
import { writeOutput } from './write.js';

export type ReportOptions = Options<'report'>;

/** One HTML page about a saved run, or about input that is scored first. A failed check shows on the page alone. */
export async function report(input: Input, options: ReportOptions = {}): Promise<string> {
  const { settings, observer } = await startCommand('report', options);
  const { out, title, primary, pool, noText, bestPerTeam } = settings;
  refuseResults(input);
  checkOutputs(input, settings, { files: { '--out': out } });
  const checks = await planChecks(input, settings);
  const runs = settings.baseline === undefined ? undefined : { now: nameOf(input), baseline: settings.baseline };
  const { gates, by, pairBy, seed } = checks;
  const asked = await planOf(settings, [...gates.map(({ metric }) => metric), ...(primary ? [primary] : [])]);
  const plan: RunPlan = {
    ...asked,
    choice: likeBaseline(asked.choice, checks.baseline),
    checkInput: ({ turns }) => gates.length > 0 && groupsOf(turns, by),
  };
  const { run, task } = await loadEntrants(input, plan, { primary, pairBy, seed, bestPerTeam }, observer);
  const checked = await verdictOn(run, checks, plan, observer);
  const data = await reportOn(
    run,
    { title, primary, pool, noText, pairBy, seed, task, by, runs, ...checked },
    observer,
  );
  const page = html(data.summary.verdict ? maskerFor(run, checks).maskAll(data) : data);
  // These notes come after the page is made, since no page may accuse a team.
  for (const { system, suspicious } of task?.submissions ?? [])
    for (const sign of suspicious) observer.note(`${system} is suspicious: ${sign}`);
  await stopIfAborted(observer);
  if (out !== undefined) writeOutput('--out', out, page);
  return page;
}

const nameOf = (input: Input): string =>
  [input]
    .flat()
    .filter((item) => typeof item === 'string')
    .join(', ') || 'the input';

function refuseResults(input: Input): void {
  const items: readonly unknown[] = [input].flat();
  const folder = items.find((item): item is string => typeof item === 'string' && isResultFolder(item));
  if (folder === undefined) return;
  throw new InputError(
    `${folder} holds the tables that compare or correlate saved, and is no run (give report the same input and options as that command, or a folder from "dialeval score --out")`,
  );
}

import { gatherSubmissions, type SharedTask } from '../analysis/ranking/submissions.js';
import type { PairBy } from '../analysis/significance/pairing.js';
import { InputError } from '../errors.js';
import type { Observer } from '../observer.js';
import type { Input } from '../readers/read.js';
import { loadRun, scoreCorpus } from '../scoring/load.js';
import type { RunPlan } from '../scoring/plan.js';
import type { Run } from '../scoring/run.js';

/** Scores the systems that `compare` and `report` rank. With references, each file is a submission to a shared task. */
export async function loadEntrants(
  input: Input,
  plan: RunPlan,
  pairBy: PairBy,
  observer: Observer,
): Promise<{ run: Run; task?: SharedTask }> {
  const { references } = plan.reading;
  const task =
    references === undefined
      ? undefined
      : await gatherSubmissions(input, { ...plan.reading, references, pairBy }, observer);
  const run = await (task ? scoreCorpus(task.corpus, plan, observer) : loadRun(input, plan, observer));
  if (run.corpus.turns.length === 0) throw new InputError('the input has no turns to compare');
  return { run, task };
}

import { explainable, type ExplainResult, explainRun, targetOf } from '../analysis/explain.js';
import type { Input } from '../readers/read.js';
import { loadRun, splitInput } from '../scoring/load.js';
import { savedMetricIds } from '../scoring/saved/open.js';
import { planOf } from './options/plan.js';
import type { Options } from './options/settings.js';
import { startCommand } from './start.js';

/** The words and classes behind the lexicon-based metrics, and the evidence behind the chatbot metrics, of some turns, dialogs, agents or systems. */
export async function explain(input: Input, options: Options<'explain'> = {}): Promise<ExplainResult> {
  const { settings, observer } = await startCommand('explain', options);
  const { where = [], level, top } = settings;
  const target = targetOf(where, level);
  const plan = await planOf(settings);
  const run = await loadRun(
    input,
    { ...plan, choice: explainable(plan.choice, splitInput(input).folders.flatMap(savedMetricIds)) },
    observer,
  );
  return explainRun(run, target, plan.scoring.resources, top);
}

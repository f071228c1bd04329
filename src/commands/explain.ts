import { explainable, type ExplainResult, explainRun, targetOf } from '../analysis/explain.js';
import type { Level } from '../hierarchy/levels.js';
import type { Input } from '../readers/read.js';
import { loadRun, splitInput } from '../scoring/load.js';
import { savedMetricIds } from '../scoring/saved/open.js';
import { planOf } from './options/plan.js';
import { OPTION_TABLES } from './options/tables.js';
import type { RunOptions } from './options/types.js';
import { startCommand } from './start.js';

export interface ExplainOptions extends RunOptions {
  /** `LEVEL=NAME`, such as `dialog=d7`. A unit has to meet all of them. */
  where?: readonly string[];
  /** What to explain; by default the lowest level that `where` names, or else `system`. */
  level?: Level;
  /** How many terms to list for a category, in each direction, or turns for a metric with evidence; 5 by default. */
  top?: number;
}

/** The words and classes behind the lexicon-based metrics, and the evidence behind the chatbot metrics, of some turns, dialogs, agents or systems. */
export async function explain(input: Input, options: ExplainOptions = {}): Promise<ExplainResult> {
  const { settings, observer } = await startCommand(OPTION_TABLES.explain, options);
  const { where = [], level, top = 5 } = settings;
  const target = targetOf(where, level);
  const plan = await planOf(settings);
  const run = await loadRun(
    input,
    { ...plan, choice: explainable(plan.choice, splitInput(input).folders.flatMap(savedMetricIds)) },
    observer,
  );
  return explainRun(run, target, plan.scoring.resources, top);
}

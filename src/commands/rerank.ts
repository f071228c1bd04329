import { type RerankResult, rerankSets } from '../analysis/rerank.js';
import { readCandidates } from '../readers/candidates.js';
import { planOf } from './options/plan.js';
import { OPTION_TABLES } from './options/tables.js';
import type { CallOptions, FileOptions, ModelOptions } from './options/types.js';
import { startCommand } from './start.js';

export interface RerankOptions extends CallOptions, FileOptions, ModelOptions {
  /** `NAME=MODEL`: a regressor or classifier in place of one trait. */
  predictor?: readonly string[];
}

/** Orders each row's candidate responses by how near they are to the personality of its past responses. */
export async function rerank(file: string, options: RerankOptions = {}): Promise<RerankResult> {
  const { settings, observer } = await startCommand(OPTION_TABLES.rerank, options);
  const plan = await planOf(settings);
  const { source, sets } = await readCandidates(file, plan.reading, observer);
  return rerankSets(source, sets, plan, observer);
}

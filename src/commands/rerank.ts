import { type RerankResult, rerankSets } from '../analysis/rerank.js';
import { readCandidates } from '../readers/candidates.js';
import { planOf } from './options/plan.js';
import type { Options } from './options/settings.js';
import { startCommand } from './start.js';

/** Orders each row's candidate responses by how near they are to the personality of its past responses. */
export async function rerank(file: string, options: Options<'rerank'> = {}): Promise<RerankResult> {
  const { settings, observer } = await startCommand('rerank', options);
  const plan = await planOf(settings);
  const { source, sets } = await readCandidates(file, plan.reading, observer);
  return rerankSets(source, sets, plan, observer);
}

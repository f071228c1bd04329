import { InputError } from '../errors.js';
import { mergeShards } from '../scoring/merge.js';
import { openRun } from '../scoring/saved/open.js';
import { saveRun } from '../scoring/saved/save.js';
import { OPTION_TABLES } from './options/tables.js';
import type { CallOptions, SaveOptions } from './options/types.js';
import { checkOutputs } from './outputs.js';
import { startCommand } from './start.js';

export interface MergeOptions extends CallOptions, SaveOptions {}

/** Joins the saved runs of all the shards of one run, and saves the result in `out`. */
export async function merge(folders: readonly string[], options: MergeOptions): Promise<void> {
  const { settings, observer } = await startCommand(OPTION_TABLES.merge, options);
  const { out, parquet } = settings;
  if (out === undefined) throw new InputError('merge needs --out DIR, the folder for the joined run');
  checkOutputs(folders, settings, { saves: 'run' });
  const run = mergeShards(await Promise.all(folders.map(async (name) => ({ name, run: await openRun(name) }))));
  await saveRun(out, run, parquet);
  observer.note(`Joined ${folders.length} shards, ${run.corpus.turns.length} turns, into ${out}.`);
}

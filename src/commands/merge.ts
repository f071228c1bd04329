import { InputError } from '../errors.js';
import { mergeShards } from '../scoring/merge.js';
import { openRun } from '../scoring/saved/open.js';
import { saveRun } from '../scoring/saved/save.js';
import type { Options } from './options/settings.js';
import { checkOutputs } from './outputs.js';
import { startCommand } from './start.js';

/** Joins the saved runs of all the shards of one run, and saves the result in `out`. */
export async function merge(folders: readonly string[], options: Options<'merge'>): Promise<void> {
  const { settings, observer } = await startCommand('merge', options);
  const { out, parquet } = settings;
  if (out === undefined) throw new InputError('merge needs --out DIR, the folder for the joined run');
  checkOutputs(folders, settings, { saves: 'run' });
  const run = mergeShards(await Promise.all(folders.map(async (name) => ({ name, run: await openRun(name) }))));
  await saveRun(out, run, parquet);
  observer.note(`Joined ${folders.length} shards, ${run.corpus.turns.length} turns, into ${out}.`);
}

import { Command } from 'commander';
import { InputError } from '../errors.js';
import { mergeShards } from '../scoring/merge.js';
import { checkOutFolder } from '../scoring/saved/folder.js';
import { openRun } from '../scoring/saved/open.js';
import { addOutOptions } from './options.js';
import { terminal } from './terminal.js';

export function command(): Command {
  return addOutOptions(new Command('merge'))
    .description('join the saved runs of "score --shard i/n" into one')
    .argument('<run...>', 'the folders of all the shards')
    .action(async (folders: string[], { out, parquet }: { out?: string; parquet?: boolean }) => {
      if (out === undefined) throw new InputError('merge needs --out DIR, the folder for the joined run');
      checkOutFolder(out);
      const run = mergeShards(await Promise.all(folders.map(async (name) => ({ name, run: await openRun(name) }))));
      const { saveRun } = await import('../scoring/saved/save.js');
      await saveRun(out, run, { parquet });
      terminal.note(`Joined ${folders.length} shards, ${run.corpus.turns.length} turns, into ${out}.`);
    });
}

import { Command } from 'commander';
import type { Format } from '../reports/formats/index.js';
import { cacheOutput } from '../reports/views/models.js';
import { clearCache, describeCache } from '../scoring/cache/cache.js';
import { addFormatOption } from './options.js';
import { present } from './present.js';

async function show({ format }: { format: Format }): Promise<void> {
  await present(cacheOutput(await describeCache()), format);
}

export function command(): Command {
  const clear = new Command('clear')
    .description('Empty the cache; downloaded models stay.')
    .hook('preAction', clearCache);
  return new Command('cache')
    .description('Show or clear the score cache.')
    .addCommand(addFormatOption(new Command('show').description('Where it is, and how full.')).action(show), {
      isDefault: true,
    })
    .addCommand(addFormatOption(clear).action(show));
}

import { Command, Option } from 'commander';
import { rerank, type RerankOptions } from '../analysis/rerank.js';
import { FILE_TYPES } from '../readers/containers/records.js';
import type { Format } from '../reports/formats/index.js';
import { rerankOutput } from '../reports/views/rerank.js';
import { addFormatOption, addModelOptions, repeated } from './options.js';
import { present } from './present.js';
import { terminal } from './terminal.js';

export function command(): Command {
  const rerankCommand = new Command('rerank')
    .description("order candidate responses by how near they are to a speaker's personality")
    .argument('<input>', 'rows of {"history": [past responses], "candidates": [responses]}, or - for stdin')
    .option('--predictor <name=model>', 'a regressor or classifier in place of one trait; repeatable', repeated)
    .addOption(new Option('--input-format <name>', 'in place of the detected one').choices(FILE_TYPES))
    .option('--encoding <name>', 'in place of the detected one, such as utf-8 or windows-1252');
  return addFormatOption(addModelOptions(rerankCommand)).action(
    async (input: string, options: RerankOptions & { format: Format }) => {
      await present(rerankOutput(await rerank(input, options, terminal)), options.format);
    },
  );
}

import { type Command, Option } from 'commander';
import { INPUT_FORMATS } from '../readers/read.js';

const appendList = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value.split(',').map((name) => name.trim()),
];
/** A column's name may hold a comma, so only one before the next `ROLE=` separates. */
const appendMap = (value: string, earlier: string[] = []): string[] => [...earlier, ...value.split(/,(?=\s*\w+=)/)];

/** The flags behind `ReadOptions`. */
export function addInputOptions(command: Command): Command {
  return command
    .optionsGroup('Input:')
    .option('--references <file>', 'references by id, or one per line; they win over those in the input')
    .option('--contexts <file>', 'contexts, one per line, with ||| between utterances')
    .option('--ratings <file>', 'human ratings, joined by system and id, or by dialog and turn')
    .option('--map <role=column>', 'the column for a role, as in response=reply (repeatable)', appendMap)
    .option('--rating-columns <a,b>', 'columns that hold ratings', appendList)
    .option('--dialog-rating-columns <a,b>', 'columns of turn rows that rate the whole dialog', appendList)
    .option('--agent-speaker <name>', 'the speaker to score: a name, first or second')
    .addOption(new Option('--input-format <name>', 'in place of the detected one').choices(INPUT_FORMATS))
    .option('--encoding <name>', 'in place of the detected one, such as utf-8 or windows-1252')
    .option('--skip-invalid', 'leave out the rows that cannot be read, and count them')
    .optionsGroup('Options:');
}

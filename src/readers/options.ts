import { choice, COMMA, file, list, type Option, pairs, text, type Texts, toggle, type Values } from '../option.js';
import { INPUT_FORMATS } from './read.js';

/** An option that is declared here is a flag of every command that reads input, and reaches the readers by this name. */
export const READ_OPTIONS = {
  references: file('a file of references, by id or one per line, which replace those in the input'),
  contexts: file(
    'a file with one context per line and ||| between utterances, or a file of the requests that the input answers',
  ),
  ratings: list(
    'file',
    'replaces',
    "a file or a folder of human ratings, matched to turns by a study's item, by system and id, or by dialog and turn; repeatable",
    { isRead: true },
  ) as Option<Texts>,
  dropRaters: list('a,b', 'adds', 'leave out these raters of --ratings', { separator: COMMA }),
  map: pairs(
    'role=column',
    'say which column or JSON path holds a field, as in response=reply or response=data.choices[0].text',
    // A column's name may hold a comma, so only one before the next `ROLE=` separates.
    { separator: /,(?=\s*\w+=)/ },
  ),
  ratingColumns: list('a,b', 'adds', 'columns that hold ratings', { separator: COMMA }),
  dialogRatingColumns: list(
    'a,b',
    'adds',
    'columns that hold ratings of the whole dialog, in a file with a row for each turn',
    { separator: COMMA },
  ),
  agentSpeaker: text('name', 'the speaker to score: a name, or "first" or "second" for the order in which they speak'),
  inputFormat: choice<string>('name', INPUT_FORMATS, 'read the input in this format instead of detecting it'),
  encoding: text('name', 'read the input in this encoding, such as windows-1252, instead of detecting it'),
  rows: text('path', 'the path to the list of rows inside a document, as in data.results'),
  join: choice(
    'rule',
    ['history', 'none'],
    'whether a row of messages that begins with all of another row continues it (history) or is a dialog of its own (none); needed only where a file leaves this open',
  ),
  raw: toggle('keep reasoning and stop tokens in the responses'),
  skipInvalid: toggle('leave out the rows that cannot be read, and count them'),
};

export interface ReadOptions extends Values<typeof READ_OPTIONS> {
  /** Each file is a data set of its own, so that equal ids in two files are no duplicate. */
  dataSets?: boolean;
  /** Only the partner's words are wanted, so a question without a reply is read as a failed turn. */
  repliesAreOptional?: boolean;
  /** The ids that a submission to a shared task may use. With them, the usual slips of teams are repaired. */
  submissionIds?: ReadonlySet<string>;
  /** Set once the files of ratings are read: the plain names of their columns, which the input need not have. */
  columnsOfRatings?: ReadonlySet<string>;
}

/** How a file is opened, whatever its records mean. */
export type FileOptions = Pick<ReadOptions, 'inputFormat' | 'encoding'>;

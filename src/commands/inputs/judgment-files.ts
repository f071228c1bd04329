/** Tells the files of ratings and votes from the files of responses that `ratings` is given. */
import { InputError } from '../../errors.js';
import { isItem } from '../../hierarchy/items.js';
import { type Observer, UNOBSERVED } from '../../observer.js';
import { recordsInMemory } from '../../readers/containers/memory.js';
import { allRecords, openRecords, type RecordFile } from '../../readers/containers/records.js';
import { namedColumns, parseMap } from '../../readers/fields/columns.js';
import { isObject, type Json } from '../../readers/fields/literals.js';
import { plainName, ROLES, withPlainNames } from '../../readers/fields/names.js';
import { expandPaths } from '../../readers/io/files.js';
import type { Input, ReadOptions } from '../../readers/read.js';
import { isPage, readRatingFiles } from '../../readers/side-files/ratings/files.js';
import { authorshipOf, JUDGMENT_COLUMNS } from '../../readers/side-files/ratings/raters.js';
import { holdsVotes } from '../../readers/side-files/ratings/votes.js';
import { splitInput } from '../../scoring/load.js';
import { isStream } from '../write.js';

const KEYS = ['id', 'dialog', ...ROLES.dialog];
const SPEECH = [
  'response',
  ...ROLES.response,
  'messages',
  ...ROLES.messages,
  'context',
  'annotations',
  'text',
  'utterance',
];

/** With `--ratings`, all the input is responses. Otherwise a file's first row says what it is. */
export async function sortJudgmentFiles(
  input: Input,
  options: ReadOptions,
  observer: Observer,
): Promise<{ responses?: Input; files: RecordFile[] }> {
  if (options.ratings) return { responses: input, files: await readRatingFiles(options, observer) };
  const items: readonly unknown[] = [input].flat();
  if (!items.every((item) => typeof item === 'string') || items.length === 0) {
    const isTable = isObject(items[0]) && holdsJudgments(items[0], options);
    return isTable ? { files: [await allRecords(recordsInMemory(items, observer))] } : { responses: input, files: [] };
  }

  const { folders, others = [] } = splitInput(input);
  const paths = expandPaths(others as string[], options, observer);
  const [tables, responses] = [paths.filter(isPage), folders];
  for (const path of paths.filter((each) => !isPage(each))) {
    // A pipe can be read only once.
    const isTable = path === '-' || isStream(path) || holdsJudgments(await firstRowOf(path, options), options);
    (isTable ? tables : responses).push(path);
  }
  const files = await readRatingFiles({ ...options, ratings: tables }, observer);
  return { responses: responses.length > 0 ? responses : undefined, files };
}

function holdsJudgments(fields: Json, { map }: ReadOptions): boolean {
  const plain = withPlainNames(fields);
  const { rater, item } = authorshipOf(plain);
  if (holdsVotes(fields) || isItem(item ?? '')) return true;
  const mapped = parseMap(map);
  const hasAny = (names: readonly (string | undefined)[]): boolean =>
    names.some((name) => name !== undefined && Object.hasOwn(plain, plainName(name)));
  const hasKey = item !== undefined || hasAny([...KEYS, mapped.get('id'), mapped.get('dialog')]);
  const hasSpeech = hasAny([...SPEECH, mapped.get('response'), mapped.get('messages')]) || Array.isArray(plain.dialog);
  // A table with a row for each rater may repeat the response on each.
  const isRowOfRater = rater !== undefined && !hasAny(['messages', ...ROLES.messages]);
  return hasSpeech ? isRowOfRater && hasKey : hasKey || rater !== undefined;
}

async function firstRowOf(path: string, options: ReadOptions): Promise<Json> {
  const { inputFormat, encoding } = options;
  const columns = [...JUDGMENT_COLUMNS, ...namedColumns(options)];
  const stream = await openRecords(path, { inputFormat, encoding, columns }, UNOBSERVED);
  try {
    for await (const batch of stream.batches) {
      for (const record of batch) if (!(record instanceof InputError)) return record.fields;
    }
    return {};
  } finally {
    stream.close();
  }
}

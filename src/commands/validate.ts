import { type Problem, type Validation, validationOf } from '../analysis/validate.js';
import { InputError } from '../errors.js';
import type { Corpus } from '../hierarchy/levels.js';
import { type Observer, stopIfAborted } from '../observer.js';
import { pick } from '../option.js';
import { expandPaths } from '../readers/io/files.js';
import { READ_OPTIONS } from '../readers/options.js';
import { type Input, type ReadOptions, readWithProblems } from '../readers/read.js';
import { readItems } from '../readers/side-files/references.js';
import { splitInput } from '../scoring/load.js';
import { openRun } from '../scoring/saved/open.js';
import { submissionIdsOf } from '../scoring/submissions/answers.js';
import { idProblems } from '../scoring/submissions/id-check.js';
import type { Options } from './options/settings.js';
import { startCommand } from './start.js';

export type ValidateOptions = Options<'validate'>;

/** Reads the input to its end, and says what it holds. A problem does not reject: it makes `valid` false. */
export async function validate(input: Input, options: ValidateOptions = {}): Promise<Validation> {
  const { settings, observer } = await startCommand('validate', options);
  const problems: Problem[] = [];
  const keep = ({ location, problem }: InputError): void => {
    problems.push({ file: location?.file ?? null, line: location?.line ?? null, problem });
  };
  const { folders, others } = splitInput(input);
  const { ids } = settings;
  const reading: ReadOptions = pick(READ_OPTIONS, settings);
  const items = ids === undefined ? undefined : await readItems(ids, reading, observer);
  if (items?.parallel)
    throw new InputError('its rows have no "id" to check against: give that column the heading "id"', {
      file: items.path,
    });
  if (items) reading.submissionIds = submissionIdsOf(items);
  const corpora: Corpus[] = [];
  const add = (corpus: Corpus): void => {
    corpora.push(corpus);
    if (items) idProblems(corpus, items).forEach(keep);
  };
  for (const part of others ? partsOf(others, ids, reading, observer) : [])
    add(await readWithProblems(part, reading, observer, { inRow: keep, inFile: keep }));
  for (const folder of folders) {
    try {
      add((await openRun(folder)).corpus);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      keep(error);
    }
  }
  await stopIfAborted(observer);
  return validationOf(
    corpora,
    problems,
    observer.notes.map(({ message }) => message),
  );
}

/** Under `ids` each file is a submission, and is read apart from the others. The file of ids is none. */
function partsOf(input: Input, ids: string | undefined, reading: ReadOptions, observer: Observer): Input[] {
  const paths: readonly unknown[] = [input].flat();
  if (ids === undefined || paths.length === 0 || !paths.every((path) => typeof path === 'string')) return [input];
  return expandPaths(paths, { ...reading, ids }, observer);
}

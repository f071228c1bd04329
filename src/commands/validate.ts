import { type Problem, type Validation, validationOf } from '../analysis/validate.js';
import { InputError } from '../errors.js';
import type { Corpus } from '../hierarchy/levels.js';
import { stopIfAborted } from '../observer.js';
import { type Input, readWithProblems } from '../readers/read.js';
import { splitInput } from '../scoring/load.js';
import { openRun } from '../scoring/saved/open.js';
import { readingOf } from './options/plan.js';
import { OPTION_TABLES } from './options/tables.js';
import type { CallOptions, InputOptions } from './options/types.js';
import { startCommand } from './start.js';

export interface ValidateOptions extends CallOptions, InputOptions {}

/** Reads the input to its end, and says what it holds. A problem does not reject: it makes `valid` false. */
export async function validate(input: Input, options: ValidateOptions = {}): Promise<Validation> {
  const { settings, observer } = await startCommand(OPTION_TABLES.validate, options);
  const problems: Problem[] = [];
  const keep = ({ location, problem }: InputError): void => {
    problems.push({ file: location?.file ?? null, line: location?.line ?? null, problem });
  };
  const { folders, others } = splitInput(input);
  const corpora: Corpus[] = [];
  if (others)
    corpora.push(await readWithProblems(others, readingOf(settings), observer, { inRow: keep, inFile: keep }));
  for (const folder of folders) {
    try {
      corpora.push((await openRun(folder)).corpus);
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

import { InputError } from '../errors.js';
import { CorpusBuilder } from '../hierarchy/builder.js';
import { ratingsIn } from '../hierarchy/judgments.js';
import type { Corpus } from '../hierarchy/levels.js';
import { groupBy } from '../hierarchy/units.js';
import { type Observer, UNOBSERVED } from '../observer.js';
import { recordsInMemory } from './containers/memory.js';
import { FILE_TYPES, openRecords, type RecordFile, type RecordStream } from './containers/records.js';
import { namedColumns } from './fields/columns.js';
import { plainName, quoted } from './fields/names.js';
import { FORMATS } from './formats/index.js';
import { expandPaths, sourceNames } from './io/files.js';
import type { ReadOptions } from './options.js';
import { exportsAmong } from './pages.js';
import { type Problems, Reading } from './reading.js';
import { type Contexts, readContexts } from './side-files/contexts.js';
import { applyRatings } from './side-files/ratings/apply.js';
import { besideRatings, readRatingFiles } from './side-files/ratings/files.js';
import { noteStrayRatings } from './side-files/ratings/strays.js';
import { applyReferences, readReferences } from './side-files/references.js';

export type { ReadOptions };

/** A path, several paths, or rows. A path is a file, a folder, or `-` for standard input. */
export type Input = string | readonly string[] | readonly object[];

export const INPUT_FORMATS = [...new Set([...FILE_TYPES, ...FORMATS.map(({ name }) => name)])];

const STOP: Problems = {
  inRow(problem) {
    throw problem;
  },
  inFile(problem) {
    throw problem;
  },
};

/** Reads conversations. The first problem is thrown, but for those in single rows under `skipInvalid`. */
export function readCorpus(input: Input, options: ReadOptions = {}, observer: Observer = UNOBSERVED): Promise<Corpus> {
  return readWithProblems(input, options, observer, STOP);
}

/** Reads as far as it can, as long as `problems` does not throw. */
export async function readWithProblems(
  input: Input,
  options: ReadOptions,
  observer: Observer,
  problems: Problems,
): Promise<Corpus> {
  const { inputFormat, references, contexts } = options;
  if (inputFormat !== undefined && !INPUT_FORMATS.includes(inputFormat)) {
    throw new InputError(`--input-format ${inputFormat} is not known: use one of ${INPUT_FORMATS.join(', ')}`);
  }
  const items: readonly unknown[] = typeof input === 'string' ? [input] : input;
  if (!Array.isArray(items) || items.length === 0) throw new InputError('there is no input: give a path, or rows');
  const attempt = async (step: () => Promise<void> | void): Promise<void> => {
    try {
      await step();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.inFile(error);
    }
  };

  const builder = new CorpusBuilder(options.dataSets);
  let sent: Contexts | undefined;
  if (contexts) await attempt(async () => void (sent = await readContexts(contexts, options, observer)));
  let ratings: RecordFile[] = [];
  await attempt(async () => void (ratings = await readRatingFiles(options, observer)));
  const reading = new Reading({
    builder,
    options: besideRatings(options, ratings),
    problems,
    contexts: sent,
    signal: observer.signal,
  });
  if (items.every((item) => typeof item === 'string')) {
    const files = expandPaths(items, options, observer);
    const [names, exports] = [sourceNames(files), exportsAmong(files)];
    for (const [place, file] of files.entries()) {
      await attempt(async () => reading.read(await openRows(file, options, observer), names[place], exports.get(file)));
    }
  } else {
    await attempt(() => reading.read(recordsInMemory(items, observer), 'input'));
  }
  await attempt(() => reading.finish());

  const corpus = builder.finish();
  if (corpus.turns.length === 0) return corpus;
  noteLookalikes(corpus, observer);
  if (references) {
    await attempt(async () => {
      const gold = await readReferences(references, options, observer);
      for (const turns of groupBy(corpus.turns, ({ source }) => source).values())
        await attempt(() => applyReferences({ ...corpus, turns }, gold, observer));
    });
  }
  await attempt(() => sent?.finish(corpus));
  noteStrayRatings(ratingsIn(corpus.turns), observer);
  await attempt(() => applyRatings(corpus, ratings, options, observer));
  return corpus;
}

/** Hands one file's rows to `add`, which stands in for `CorpusBuilder.add`. The files of references and ratings are not applied. */
export async function readRows(
  path: string,
  name: string,
  options: ReadOptions,
  observer: Observer,
  add: CorpusBuilder['add'],
): Promise<void> {
  const reading = new Reading({ builder: { add }, options, problems: STOP, signal: observer.signal });
  await reading.read(await openRows(path, options, observer), name);
  reading.finish();
}

/** A slip in typing a name would split one system in two. */
function noteLookalikes({ systems }: Corpus, observer: Observer): void {
  const names = systems.map(({ name }) => name);
  for (const alike of groupBy(names, (name) => plainName(name).replace(/\.$/, '')).values()) {
    if (alike.length > 1)
      observer.note(`${quoted(alike, ' and ')} are read as different systems: if they are one, spell them alike`);
  }
}

function openRows(path: string, options: ReadOptions, observer: Observer): Promise<RecordStream> {
  const inputFormat = ['parallel', 'dailydialog'].includes(options.inputFormat ?? '') ? 'text' : options.inputFormat;
  return openRecords(
    path,
    {
      inputFormat,
      encoding: options.encoding,
      columns: namedColumns(options),
      wholeObjects: options.rows !== undefined,
      isSubmission: options.submissionIds !== undefined,
    },
    observer,
  );
}

import { InputError } from '../../../errors.js';
import type { Observer } from '../../../observer.js';
import { type RecordFile, readRecords } from '../../containers/records.js';
import { namedColumns } from '../../fields/columns.js';
import { plainName } from '../../fields/names.js';
import { expandPaths } from '../../io/files.js';
import type { ReadOptions } from '../../options.js';
import { JUDGMENT_COLUMNS } from './raters.js';

/** Whether a file is one of a study's pages, which may lie beside the files that the raters sent back. */
export const isPage = (path: string): boolean => /\.html?$/i.test(path);

/** The files that `--ratings` names. They are read before the input, which needs to know their columns. */
export async function readRatingFiles(options: ReadOptions, observer: Observer): Promise<RecordFile[]> {
  const { ratings = [], encoding, columnsOfRatings } = options;
  if (columnsOfRatings) return [];
  const paths = expandPaths([ratings].flat(), {}, observer);
  const tables = paths.filter((path) => !isPage(path));
  if (tables.length === 0 && paths.length > 0)
    throw new InputError('a rating page holds no answers: give the CSV file that its rater saved', { file: paths[0] });
  const files: RecordFile[] = [];
  const columns = [...JUDGMENT_COLUMNS, ...namedColumns(options)];
  for (const path of tables) files.push(await readRecords(path, { encoding, columns }, observer));
  return files;
}

/** The options for input that is read beside files of ratings, which the caller joins to it. */
export function besideRatings<Options extends ReadOptions>(options: Options, files: readonly RecordFile[]): Options {
  if (files.length === 0) return options;
  const columns = new Set(files.flatMap(({ records }) => records.flatMap(({ fields }) => Object.keys(fields))));
  // An empty name is how `--map` turns a role off.
  columns.delete('');
  return { ...options, columnsOfRatings: new Set(Array.from(columns, plainName)) };
}

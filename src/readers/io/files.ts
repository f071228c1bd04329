import { existsSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, extname, join, resolve, sep } from 'node:path';
import { InputError } from '../../errors.js';
import { type Observer, UNOBSERVED } from '../../observer.js';
import { quoted } from '../fields/names.js';
import { NOT_DATA, PROJECT_FILE } from './not-data.js';
import { unreadable } from './open.js';
import type { ReadOptions } from '../options.js';

type SideFiles = Pick<ReadOptions, 'references' | 'contexts' | 'ratings' | 'submissionIds'> & { ids?: string };

/** The files of speech that ConvoKit, lm-evaluation-harness, Inspect, ParlAI and `baselines` write, and what lies beside them. */
const COMPANIONS = [
  [/^utterances\.json/, /^(conversations|corpus|index|speakers|users|info\..*)\.jsonl?(\.gz)?$|^vectors?\.|-bin\.p$/],
  [/^samples_.*\.jsonl/, /^results_\d{4}-.*\.json$/],
  [/\.eval$/, /^(logs|listing|eval-set)\.json$/],
  [/\.jsonl$/, /\.metadata$/],
  [/^retrieval\.jsonl$/, /^candidates\.jsonl$/],
];

/** The data files in a folder and below it, in the order of their names. */
export function listFiles(folder: string, options: SideFiles = {}, observer: Observer = UNOBSERVED): string[] {
  const sideFiles = [options.references, options.contexts, options.ratings, options.ids]
    .flat()
    .filter((path) => path !== '-');
  const seen = new Set(sideFiles.filter((path) => path !== undefined).map(realPath));
  const files: string[] = [];
  const skipped: string[] = [];
  const walk = (parent: string): void => {
    seen.add(realPath(parent));
    const names = explain(parent, () => readdirSync(parent)).sort();
    const companions = COMPANIONS.filter(([data]) => names.some((name) => data.test(name))).map(([, others]) => others);
    // A team's only file is its entry, whatever it is called.
    if (
      options.submissionIds &&
      parent !== folder &&
      names.some((name) => !PROJECT_FILE.test(name) && !NOT_DATA.test(name))
    )
      companions.push(PROJECT_FILE);
    for (const name of names) {
      const path = join(parent, name);
      if (
        [NOT_DATA, ...companions].some((pattern) => pattern.test(name)) ||
        seen.has(realPath(path)) ||
        isSavedOutput(path)
      )
        skipped.push(path.slice(join(folder, sep).length));
      else if (statOf(path).isDirectory()) walk(path);
      else files.push(path);
    }
  };
  walk(folder);
  if (skipped.length > 0) observer.note(`${folder}: not read as responses: ${quoted(skipped)}`);
  if (files.length === 0) throw new InputError('this folder has no data files', { file: folder });
  return files;
}

/** The files that some paths stand for. */
export function expandPaths(paths: readonly string[], options: SideFiles, observer: Observer): string[] {
  const isFolder = (path: string): boolean => path !== '-' && statOf(path).isDirectory();
  const files = paths.flatMap((path) => (isFolder(path) ? listFiles(path, options, observer) : [path]));
  const places = files.map((file) => resolve(file));
  const repeated = files.find((_, place) => places.indexOf(places[place]) < place);
  if (repeated) throw new InputError('this file is given twice', { file: repeated });
  return files;
}

/** A name for each file: its own without the extension, with as much of its path as tells it from the others. */
export function sourceNames(files: readonly string[]): string[] {
  const stemPaths = files.map((file) => join(dirname(resolve(file)), stemOf(file)));
  const choices = files.map((file, place) => {
    if (file === '-') return ['stdin'];
    const differsByExtension = stemPaths.indexOf(stemPaths[place]) !== stemPaths.lastIndexOf(stemPaths[place]);
    const parts = (differsByExtension ? resolve(file) : stemPaths[place]).normalize().split(sep).filter(Boolean);
    return parts.map((_, depth) => parts.slice(-depth - 1).join('/'));
  });
  return choices.map((own) => {
    const isUnique = (name: string, depth: number): boolean =>
      choices.every((other) => other === own || other[depth] !== name);
    return own.find(isUnique) ?? own[own.length - 1];
  });
}

export function stemOf(file: string): string {
  const unpacked = file.replace(/\.gz$/i, '');
  return basename(unpacked, extname(unpacked));
}

/** What `--out` left in the folder is not input a second time. */
function isSavedOutput(folder: string): boolean {
  const holds = (...names: string[]): boolean => names.some((name) => existsSync(join(folder, name)));
  return holds('run.json', 'result.json') && readdirSync(folder).some((name) => name.endsWith('.arrow'));
}

function realPath(path: string): string {
  return explain(path, () => realpathSync(path));
}

function statOf(path: string): Stats {
  return explain(path, () => statSync(path));
}

function explain<Result>(path: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw unreadable(error, path);
  }
}

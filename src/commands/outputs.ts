/** The one place that refuses outputs which would destroy something, before any long work. */
import { existsSync, fstatSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../errors.js';
import { sha256Of } from '../models/model-file.js';
import { listFiles } from '../readers/io/files.js';
import type { Input } from '../readers/read.js';
import { checkOutFolder, isRunFolder, runFiles } from '../scoring/saved/folder.js';
import { savedSources } from '../scoring/saved/open.js';
import { MERGED, type Merged } from './options/settings.js';
import { isStream } from './write.js';

interface Outputs {
  /** By flag, the single files that the command writes. */
  files?: Record<string, string | undefined>;
  /** Whether `out` is a folder for a run or for the tables of a result. */
  saves?: 'run' | 'result';
  /** The saved runs among the input that `out` may replace, and whether it may replace the baseline. */
  replaceable?: { runs: readonly string[]; baseline: boolean };
}

type Paths = Merged & { out?: string; parquet?: boolean; baseline?: string };

export function checkOutputs(input: Input, settings: Paths, { files = {}, saves, replaceable }: Outputs): void {
  const { out, parquet, baseline } = settings;
  if (parquet && out === undefined) throw new InputError('--parquet needs --out DIR');
  if (saves && out !== undefined) checkOutFolder(out);

  const singles = Object.entries(files).flatMap(([flag, path]) =>
    path === undefined || isStream(path) ? [] : [{ flag, path, paths: [path] }],
  );
  const outputs =
    saves === 'run' && out !== undefined ? [{ flag: '--out', path: out, paths: runFiles(out) }, ...singles] : singles;
  if (outputs.length === 0) return;
  const inputs = pathsRead(input, settings);
  const written = new Map<string, string>();
  for (const { flag, path, paths } of outputs) {
    const free = flag === '--out' ? replaceable : undefined;
    const guarded = inputs.filter((each) => !free?.runs.includes(each)).concat(free?.baseline ? [] : (baseline ?? []));
    const identities = paths.map(identityOf);
    const lost = guarded.find((each) => filesOf(each).some((file) => identities.includes(identityOf(file))));
    if (lost !== undefined)
      throw new InputError(`${flag} ${path} would overwrite the input ${lost} (name another place for it)`);
    const rival = identities.map((identity) => written.get(identity)).find(Boolean);
    if (rival) throw new InputError(`${flag} ${path} would overwrite what ${rival} writes (name another place for it)`);
    for (const identity of identities) written.set(identity, flag);
  }
  const runs = inputs.concat(baseline ?? []).filter(isRunFolder);
  for (const { flag, path } of singles) {
    const run = existsSync(path) ? runs.find((each) => wasScoredFrom(each, path)) : undefined;
    if (run !== undefined)
      throw new InputError(
        `${flag} ${path} would overwrite a file that ${run} was scored from (name another place for it)`,
      );
  }
}

/** The digest finds a file that has moved since, and the path one that has grown or is packed. */
function wasScoredFrom(run: string, file: string): boolean {
  const [identity, digest] = [identityOf(file), sha256Of(file)];
  return savedSources(run).some((source) => {
    // A run has each path as it was typed, most likely here or in a folder above the run, and names a zip's member too.
    const typed = source.path.replace(/(\.zip)\/.*/i, '$1');
    const found = ['.', ...foldersAbove(resolve(run))].map((folder) => resolve(folder, typed)).find(existsSync);
    return source.digest === digest || (found !== undefined && identityOf(found) === identity);
  });
}

function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...foldersAbove(parent)];
}

/** Everything but the baseline that a command may read. */
function pathsRead(input: Input, settings: Paths): string[] {
  const all: unknown[] = [input, settings[MERGED].filesRead].flat();
  return all.filter((path) => typeof path === 'string').filter((path) => path === '-' || existsSync(path));
}

function filesOf(path: string): string[] {
  if (isRunFolder(path)) return runFiles(path);
  return path !== '-' && existsSync(path) && statSync(path).isDirectory() ? listFiles(path) : [path];
}

/** The same for every name of a file, through links too, and also for a file that is not there yet. */
export function identityOf(path: string): string {
  if (path !== '-' && !existsSync(path))
    return join(existsSync(dirname(path)) ? realpathSync(dirname(path)) : resolve(dirname(path)), basename(path));
  const { dev, ino } = path === '-' ? fstatSync(0, { bigint: true }) : statSync(path, { bigint: true });
  return `${dev} ${ino}`;
}

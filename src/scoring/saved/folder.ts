import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, EnvironmentError, InputError, messageOf } from '../../errors.js';
import { rename } from '../../rename.js';
import { LEVELS } from '../../hierarchy/levels.js';
import { RECORDS, VOCABULARY } from './manifest.js';
import { makeStaging, STAGING } from './staging.js';

/**
 * Saving into a folder, all or nothing. Files are written to a staging folder inside it. One rename, of that folder to
 * `.saved`, commits them all. They are then moved into place, and until they have been, readers find them in `.saved`.
 * This needs no lock, works where the folder is a mount point, and leaves the user's other files alone.
 */
const COMMITTED = '.saved';

export const RUN_MANIFEST = 'run.json';
export const RESULT_MANIFEST = 'result.json';
/** The `format` of both manifests, which tells them from other programs' files of those names. */
export const FORMAT_NAME = 'dialeval';

/** Where the latest committed version of a file is. */
export function savedPath(folder: string, name: string): string {
  const committed = join(folder, COMMITTED, name);
  return existsSync(committed) ? committed : join(folder, name);
}

/** True for a damaged run too, so that it is reported as one and not read as a folder of input files. */
export function isRunFolder(path: string): boolean {
  return (
    existsSync(savedPath(path, RUN_MANIFEST)) &&
    ['records.arrow', 'turns.arrow'].some((name) => existsSync(savedPath(path, name)))
  );
}

/** True for a folder that holds the tables of a result, such as a leaderboard, and no run. */
export function isResultFolder(path: string): boolean {
  return isOurs(path, RESULT_MANIFEST) && !isRunFolder(path);
}

/** The files that a saved run consists of, whether or not they are there. */
export function runFiles(folder: string): string[] {
  const tables = LEVELS.flatMap((level) => [`${level}s.arrow`, `${level}s.parquet`]);
  return [RUN_MANIFEST, RECORDS, VOCABULARY, ...tables].map((name) => join(folder, name));
}

function isOurs(folder: string, manifest: string): boolean {
  const path = savedPath(folder, manifest);
  return existsSync(path) && new RegExp(`^\\{\\s*"format": ?"${FORMAT_NAME}"`).test(readFileSync(path, 'utf8'));
}

/** Refuses a folder that holds other things and nothing of dialeval's. Call it before long work, too. */
export function checkOutFolder(folder: string): void {
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (!stats) return;
  if (!stats.isDirectory()) throw new InputError(`--out ${folder} is a file (name a folder)`);
  const empty = readdirSync(folder).every((name) => name.startsWith(STAGING) || name === COMMITTED);
  if (!empty && !isOurs(folder, RUN_MANIFEST) && !isOurs(folder, RESULT_MANIFEST)) {
    throw new InputError(
      `--out ${folder} holds files and is not a saved run, so it is left alone (name a new or empty folder)`,
    );
  }
}

/** Replaces the files that `write` makes. Those of `outdated` that it does not make are removed. */
export async function saveFiles(
  folder: string,
  write: (staging: string) => Promise<void>,
  outdated: readonly string[],
): Promise<void> {
  checkOutFolder(folder);
  let staging: string | undefined;
  try {
    mkdirSync(folder, { recursive: true });
    staging = makeStaging(folder);
    await write(staging);
    const written = readdirSync(staging);
    commit(staging, folder);
    for (const name of outdated) if (!written.includes(name)) rmSync(join(folder, name), { force: true });
  } catch (error) {
    if (staging) rmSync(staging, { recursive: true, force: true });
    if (codeOf(error) === undefined) throw error;
    throw new EnvironmentError(
      `cannot save to ${folder}: ${messageOf(error)} (what was saved there before is unchanged)`,
    );
  }
}

function commit(staging: string, folder: string): void {
  // A commit that is in the way, of a killed or a concurrent run, is finished first.
  do moveIntoPlace(folder);
  while (!unlessOvertaken(() => rename(staging, join(folder, COMMITTED)), 'ENOTEMPTY', 'EEXIST'));
  moveIntoPlace(folder);
}

function moveIntoPlace(folder: string): void {
  const committed = join(folder, COMMITTED);
  unlessOvertaken(
    () => {
      for (const name of readdirSync(committed)) {
        unlessOvertaken(() => rename(join(committed, name), join(folder, name)), 'ENOENT');
      }
      rmdirSync(committed);
    },
    'ENOENT',
    'ENOTEMPTY',
  );
}

/** False if the step failed in one of the ways that mean that another process got there first. */
function unlessOvertaken(step: () => void, ...codes: string[]): boolean {
  try {
    step();
    return true;
  } catch (error) {
    if (codes.includes(codeOf(error) ?? '')) return false;
    throw error;
  }
}

import { existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { codeOf } from '../../errors.js';
import { rename } from '../../rename.js';
import { hasChecksum } from '../model-file.js';
import { shortName, type Pin, type PinnedFile } from './pins.js';
import { hubCacheFolder } from './settings.js';

// The cache as Python's client lays it out, so that neither downloads what the other has:
// models--OWNER--NAME/{blobs/ETAG, snapshots/COMMIT/FILE -> the blob, refs/BRANCH}.

export const COMMIT = /^[0-9a-f]{40}$/;
const LARGE_FILE = 2 ** 24;

export function repositoryFolder(repository: string): string {
  return join(hubCacheFolder(), `models--${repository.replace('/', '--')}`);
}

/** Python keeps `roberta-base` apart from `FacebookAI/roberta-base`. Either is read here. */
function foldersOf(repository: string): string[] {
  return [...new Set([repository, shortName(repository)])].map(repositoryFolder);
}

/** A large file is judged by its size: it was checked when it arrived, and `models verify` checks it again. */
export function isWhole(path: string, { etag, size }: Pick<PinnedFile, 'etag' | 'size'>): boolean {
  return existsSync(path) && statSync(path).size === size && (size > LARGE_FILE || hasChecksum(path, etag));
}

export function cachedFile(
  repository: string,
  name: string,
  file: { commit: string; etag: string; size: number },
): string | undefined {
  return foldersOf(repository)
    .flatMap((folder) => [join(folder, 'snapshots', file.commit, name), join(folder, 'blobs', file.etag)])
    .find((path) => isWhole(path, file));
}

export function cachedPinnedFile({ repository, commit, files }: Pin, name: string): string | undefined {
  return cachedFile(repository, name, { ...files[name], commit });
}

/** The folder of a revision as it was when last seen. */
export function cachedSnapshot(repository: string, revision: string): string | undefined {
  return foldersOf(repository)
    .map((folder) => {
      const ref = join(folder, 'refs', revision);
      return join(folder, 'snapshots', existsSync(ref) ? readFileSync(ref, 'utf8').trim() : revision);
    })
    .find((snapshot) => existsSync(snapshot));
}

/** Gives a blob its name in a snapshot. */
export function linkSnapshot(blob: string, path: string): void {
  const temporary = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true });
  rmSync(temporary, { force: true });
  try {
    symlinkSync(relative(dirname(path), blob), temporary);
    rename(temporary, path);
  } catch (error) {
    // Windows lets few users make links. Python's client then moves the file too.
    if (codeOf(error) !== 'EPERM' && codeOf(error) !== 'ENOTSUP') throw error;
    rename(blob, path);
  }
}

export function recordRevision(repository: string, revision: string, commit: string): void {
  const ref = join(repositoryFolder(repository), 'refs', revision);
  if (COMMIT.test(revision) || (existsSync(ref) && readFileSync(ref, 'utf8') === commit)) return;
  mkdirSync(dirname(ref), { recursive: true });
  writeFileSync(ref, commit);
}

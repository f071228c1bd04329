import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { EnvironmentError, InputError, messageOf } from '../../errors.js';
import { userCacheFolder } from '../../models/hub/settings.js';

export interface CacheFile {
  readonly path: string;
  readonly name: string;
  readonly bytes: number;
  /** When a run last wrote to it, or found something in it. */
  readonly used: number;
}

export interface CacheState {
  folder: string;
  entries: number;
  bytes: number;
  limit_bytes: number;
}

const DEFAULT_LIMIT_MB = 1000;

export function cacheFolder(): string {
  return resolve(process.env.DIALEVAL_CACHE || join(userCacheFolder(), 'dialeval'));
}

/** A folder of its own, so that clearing it takes nothing else from `DIALEVAL_CACHE`. */
export function storeFolder(): string {
  return join(cacheFolder(), 'scores-v2');
}

export function limitInBytes(): number {
  const megabytes = Number(process.env.DIALEVAL_CACHE_MB || DEFAULT_LIMIT_MB);
  if (megabytes > 0) return Math.ceil(megabytes * 1e6);
  throw new InputError(`DIALEVAL_CACHE_MB must be a number of megabytes (found "${process.env.DIALEVAL_CACHE_MB}")`);
}

/** Another run may remove a file at any time, and a cache may be read-only. Neither is a reason to stop. */
export function unlessItFails<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** The most recently used first. */
export function cacheFiles(): CacheFile[] {
  const files = (unlessItFails(() => readdirSync(storeFolder())) ?? []).flatMap((name) => {
    const path = join(storeFolder(), name);
    const stats = unlessItFails(() => statSync(path));
    return stats ? [{ path, name, bytes: stats.size, used: stats.mtimeMs }] : [];
  });
  return files.sort((a, b) => b.used - a.used);
}

export function linesOf({ path }: CacheFile): string[] {
  return (unlessItFails(() => readFileSync(path, 'utf8')) ?? '').split('\n').filter(Boolean);
}

/** Removes the files that have not been used for longest, until the rest fit in so many bytes. */
export function shrinkTo(bytes: number): void {
  let total = 0;
  for (const file of cacheFiles()) if ((total += file.bytes) > bytes) unlessItFails(() => rmSync(file.path));
}

export function describeCache(): CacheState {
  const files = cacheFiles();
  return {
    folder: cacheFolder(),
    entries: files.reduce((sum, file) => sum + linesOf(file).length, 0),
    bytes: files.reduce((sum, file) => sum + file.bytes, 0),
    limit_bytes: limitInBytes(),
  };
}

export function clearCache(): void {
  if (!existsSync(storeFolder())) return;
  try {
    rmSync(storeFolder(), { recursive: true, force: true });
  } catch (error) {
    throw new EnvironmentError(`cannot remove ${storeFolder()} (${messageOf(error)}): check who may write to it`);
  }
}

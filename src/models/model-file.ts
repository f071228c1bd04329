import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, EnvironmentError, messageOf } from '../errors.js';
import { readRange } from './tensors.js';

const CHUNK = 2 ** 20;
const LFS_POINTER = 'version https://git-lfs';

/** A checkpoint's `config.json`. */
export interface ModelConfig {
  readonly model_type: string;
  readonly [field: string]: unknown;
}

/** One file of a checkpoint, which may not be on this machine yet. */
export interface ModelFile {
  /** What the Hub states, where that is known. */
  readonly checksum?: string;
  sha256(): string | Promise<string>;
  /** Downloads the file if need be. */
  path(): Promise<string>;
}

/** Looks for a file by its name within a checkpoint. */
export type FindFile = (name: string) => Promise<ModelFile | undefined>;

export function filesOfFolder(folder: string): FindFile {
  return (name) => {
    const path = join(folder, name);
    if (!existsSync(path)) return Promise.resolve(undefined);
    // The Hugging Face cache names a file after its checksum.
    const checksum = /[\\/]blobs[\\/]([0-9a-f]{64}|[0-9a-f]{40})$/.exec(realpathSync(path))?.[1];
    const sha256 = (): string => (checksum?.length === 64 ? checksum : sha256Of(path));
    return Promise.resolve({ checksum, sha256, path: () => Promise.resolve(path) });
  };
}

export function sha256Of(path: string): string {
  return hashOf(path, 'sha256', '');
}

/** Whether a file has a checksum of the Hub's: the SHA-256 of a large file, or the git blob hash of a small one. */
export function hasChecksum(path: string, checksum: string): boolean {
  const actual = checksum.length === 64 ? sha256Of(path) : hashOf(path, 'sha1', `blob ${statSync(path).size}\0`);
  return actual === checksum;
}

function hashOf(path: string, algorithm: string, prefix: string): string {
  const hash = createHash(algorithm).update(prefix);
  try {
    const { size } = statSync(path);
    for (let done = 0; done < size; done += CHUNK) hash.update(readRange(path, done, Math.min(CHUNK, size - done)));
  } catch (error) {
    throw damaged(path, error);
  }
  return hash.digest('hex');
}

/** Runs a reader on a checkpoint's file, and turns whatever goes wrong into a message with the file and a remedy. */
export function readModelFile<Content>(path: string, read: (size: number) => Content): Content {
  try {
    const { size } = statSync(path);
    if (readRange(path, 0, Math.min(size, LFS_POINTER.length)).toString() === LFS_POINTER) {
      throw new EnvironmentError(`${path} is a Git LFS pointer, not the file itself: run "git lfs pull" in its folder`);
    }
    return read(size);
  } catch (error) {
    throw damaged(path, error);
  }
}

export function damaged(path: string, cause: unknown): EnvironmentError {
  if (cause instanceof EnvironmentError) return cause;
  if (codeOf(cause) === 'EACCES') return new EnvironmentError(`${path} may not be read: check its permissions`);
  return new EnvironmentError(`${path} is incomplete or damaged (${messageOf(cause)}): download or copy it again`);
}

export function readModelText(path: string): string {
  return readModelFile(path, () => new TextDecoder().decode(readFileSync(path)));
}

export function readModelJson<Content extends object>(path: string): Content {
  return readModelFile(path, () => {
    const content: unknown = JSON.parse(readModelText(path));
    if (typeof content !== 'object' || content === null) throw new Error('it is not a JSON object');
    return content as Content;
  });
}

import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { EnvironmentError, messageOf } from '../errors.js';
import { readRange } from './tensors.js';

/** One file of a checkpoint, which may not be on this machine yet. */
export interface ModelFile {
  sha256(): Promise<string>;
  /** Downloads the file if need be. */
  path(): Promise<string>;
}

/** Looks for a file by its name within a checkpoint. */
export type FindFile = (name: string) => Promise<ModelFile | undefined>;

export function filesOfFolder(folder: string): FindFile {
  return (name) => {
    const path = join(folder, name);
    if (!existsSync(path)) return Promise.resolve(undefined);
    // The Hugging Face cache names a large file after its SHA-256.
    const stated = /[\\/]blobs[\\/]([0-9a-f]{64})$/.exec(realpathSync(path))?.[1];
    return Promise.resolve({ sha256: async () => stated ?? sha256Of(path), path: () => Promise.resolve(path) });
  };
}

export function sha256Of(path: string): Promise<string> {
  return hashOf(path, 'sha256', '');
}

/** Whether a file has a checksum of the Hub's: the SHA-256 of a large file, or the git blob hash of a small one. */
export async function hasChecksum(path: string, checksum: string): Promise<boolean> {
  const actual = checksum.length === 64 ? sha256Of(path) : hashOf(path, 'sha1', `blob ${statSync(path).size}\0`);
  return (await actual) === checksum;
}

async function hashOf(path: string, algorithm: string, prefix: string): Promise<string> {
  const hash = createHash(algorithm).update(prefix);
  await pipeline(createReadStream(path, { highWaterMark: 2 ** 20 }), hash).catch((error: unknown) => {
    throw new EnvironmentError(`cannot read ${path}: ${messageOf(error)}`);
  });
  return hash.digest('hex');
}

const LFS_POINTER = 'version https://git-lfs';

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

import { createWriteStream, mkdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import pRetry from 'p-retry';
import { lock } from 'proper-lockfile';
import { codeOf, EnvironmentError, messageOf } from '../../errors.js';
import { type HttpClient, RetryableError } from '../../http/client.js';
import { rename } from '../../rename.js';
import type { Observer } from '../../observer.js';
import { hasChecksum } from '../model-file.js';
import { cachedFile, isWhole, linkSnapshot, recordRevision, repositoryFolder } from './layout.js';
import { shortName } from './pins.js';
import { askHub, fileUrl, refusal, type RemoteFile, send } from './requests.js';
import { hubCacheFolder } from './settings.js';

const MEGABYTE = 1e6;

/** Brings a file into the cache, unless it is there, and gives its path. */
export async function download(remote: RemoteFile, observer: Observer): Promise<string> {
  const { repository, revision, commit, name } = remote;
  const path = join(repositoryFolder(repository), 'snapshots', commit, name);
  try {
    if (!isWhole(path, remote)) await fill(path, remote, observer);
    recordRevision(repository, revision, commit);
    return path;
  } catch (error) {
    observer.signal?.throwIfAborted();
    if (error instanceof EnvironmentError) throw error;
    const readOnlyCopy = cachedFile(repository, name, remote);
    if (readOnlyCopy) return readOnlyCopy;
    throw new EnvironmentError(
      `cannot save ${name} of ${repository} in ${hubCacheFolder()} (${messageOf(error)}): free some space, or set ` +
        'HF_HOME to a folder that can be written',
    );
  }
}

async function fill(path: string, remote: RemoteFile, observer: Observer): Promise<void> {
  const folder = repositoryFolder(remote.repository);
  const blob = join(folder, 'blobs', remote.etag);
  const partial = `${blob}.dialeval.incomplete`;
  const show = progressOf(remote, observer);
  let release: (() => Promise<void>) | undefined;
  try {
    release = await lockBlob(folder, remote.etag, () => show(sizeOf(partial)));
    if (isWhole(path, remote)) return;
    if (!isWhole(blob, remote)) {
      mkdirSync(dirname(blob), { recursive: true });
      await complete(partial, remote, show, observer.signal);
      rename(partial, blob);
    }
    linkSnapshot(blob, path);
  } finally {
    await release?.().catch(() => undefined);
  }
}

/** Gives a function that takes the bytes that are on disk. A file under a megabyte shows nothing. */
function progressOf(remote: RemoteFile, observer: Observer): (bytes: number) => void {
  const megabytes = Math.floor(remote.size / MEGABYTE);
  const label = `Downloading ${shortName(remote.repository)} (${remote.name})`;
  const task = megabytes > 0 ? observer.start(label, megabytes, 'MB') : undefined;
  let shown = 0;
  return (bytes) => {
    const step = Math.max(0, Math.min(Math.floor(bytes / MEGABYTE), megabytes) - shown);
    task?.advance(step);
    shown += step;
  };
}

/** Waits for any other run that is fetching the same file. The lock of a killed run goes stale within seconds. */
function lockBlob(folder: string, etag: string, whileWaiting: () => void): Promise<() => Promise<void>> {
  // Not Python's name for it: its locks are of another kind.
  const path = join(dirname(folder), '.locks', basename(folder), `${etag}.dialeval`);
  mkdirSync(dirname(path), { recursive: true });
  // A lost lock does no harm: both runs write the same bytes to the same places, and the checksum has the last word.
  return pRetry(() => lock(path, { realpath: false, onCompromised: () => undefined }), {
    forever: true,
    factor: 1,
    minTimeout: 200,
    shouldRetry: (error) => codeOf(error) === 'ELOCKED',
    onFailedAttempt: whileWaiting,
  });
}

/** Receives what a partial file lacks, and checks the whole. */
async function complete(
  partial: string,
  remote: RemoteFile,
  show: (bytes: number) => void,
  signal?: AbortSignal,
): Promise<void> {
  const url = fileUrl(remote, remote.commit);
  await askHub(
    url,
    async (client) => {
      const kept = sizeOf(partial);
      if (kept < remote.size || kept === 0) await receive(client, url, remote, partial, kept, show);
      if (sizeOf(partial) < remote.size) throw new RetryableError('the connection closed early');
      if (hasChecksum(partial, remote.etag)) return;
      rmSync(partial);
      if (kept > 0) throw new RetryableError('the part kept from an earlier try was damaged');
      throw new EnvironmentError(
        `${remote.name} of ${remote.repository} arrived from ${url.origin} with the wrong checksum, and was not ` +
          'kept: try again, and check HF_ENDPOINT and any proxy',
      );
    },
    signal,
  );
}

/** Adds the rest of a file to the part that was kept. A server that ignores the range sends it all again. */
async function receive(
  client: HttpClient,
  url: URL,
  remote: RemoteFile,
  partial: string,
  kept: number,
  show: (bytes: number) => void,
): Promise<void> {
  const response = await send(client, 'GET', url, kept > 0 ? { range: `bytes=${kept}-` } : {});
  if (response.statusCode !== 200 && response.statusCode !== 206) {
    await response.body.dump();
    throw refusal(response, remote.repository);
  }
  const start = response.statusCode === 206 ? kept : 0;
  async function* counted(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    let received = start;
    for await (const chunk of chunks) {
      show((received += chunk.length));
      yield chunk;
    }
  }
  await pipeline(response.body, counted, createWriteStream(partial, { flags: start > 0 ? 'r+' : 'w', start }));
}

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

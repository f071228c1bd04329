import { hash as digestOf, randomUUID } from 'node:crypto';
import { closeSync, mkdirSync, openSync, utimesSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf } from '../../errors.js';
import type { Observer } from '../../observer.js';
import { VERSION } from '../../package.js';
import {
  type CacheFile,
  cacheFiles,
  cacheFolder,
  limitInBytes,
  linesOf,
  shrinkTo,
  storeFolder,
  unlessItFails,
} from './folder.js';

const KEY_LENGTH = 28;
const CHECKSUM_LENGTH = 12;
/** A file is read whole, and removed whole when the cache is full. */
const LARGEST_FILE = 8e6;

const hash = (text: string, length: number): string => digestOf('sha256', text, 'base64url').slice(0, length);

interface GrowingFile {
  readonly path: string;
  bytes: number;
  descriptor?: number;
}

/** A file stays open for the values of one batch, since opening it takes longer than writing a line. */
function descriptorOf(file: GrowingFile): number {
  if (file.descriptor !== undefined) return file.descriptor;
  const descriptor = openSync(file.path, 'a');
  queueMicrotask(() => {
    file.descriptor = undefined;
    unlessItFails(() => closeSync(descriptor));
  });
  return (file.descriptor = descriptor);
}

/**
 * What one signal gave in earlier runs, in files that are only ever added to. A line holds a hash of the texts, a
 * checksum, and the value as JSON. There are no locks and no index, so no run waits for another, and whatever happens to
 * a file, on a network disk too, can only make the cache forget.
 */
export class SignalCache {
  private readonly prefix: string;
  private readonly limit = limitInBytes();
  private readonly fileLimit = Math.min(LARGEST_FILE, this.limit / 20);
  private file: GrowingFile | undefined;
  private canWrite = true;

  constructor(
    signature: string,
    private readonly observer: Observer,
  ) {
    this.prefix = digestOf('sha256', `${VERSION} ${signature}`).slice(0, 24);
  }

  /** The value of each input, or `undefined` if it is not known. */
  lookUp(inputs: readonly string[]): unknown[] {
    const files = this.ownFiles();
    if (files.length === 0) return inputs.map(() => undefined);
    const keys = inputs.map((input) => this.keyOf(input));
    const wanted = new Set(keys);
    const found = new Map<string, unknown>();
    for (const file of files) {
      const known = found.size;
      if (known === wanted.size) break;
      for (const line of linesOf(file)) {
        const key = line.slice(0, KEY_LENGTH);
        const json = line.slice(KEY_LENGTH + CHECKSUM_LENGTH);
        if (wanted.has(key) && line === lineOf(key, json)) found.set(key, JSON.parse(json));
      }
      if (found.size > known) unlessItFails(() => utimesSync(file.path, new Date(), new Date()));
    }
    return keys.map((key) => found.get(key));
  }

  /** Writes at once, so that the value outlasts a run that is killed. */
  put(input: string, value: unknown): void {
    if (!this.canWrite) return;
    // The line break comes first, so that a line which a killed run left unfinished spoils no other.
    const line = `\n${lineOf(this.keyOf(input), JSON.stringify(value))}`;
    try {
      if (!this.file || this.file.bytes >= this.fileLimit) this.file = this.fileWithRoom();
      this.file.bytes += writeSync(descriptorOf(this.file), line);
    } catch (error) {
      this.canWrite = false;
      const cause = codeOf(error) ?? messageOf(error);
      this.observer.note(`Scores could not be cached in ${cacheFolder()} (${cause}). DIALEVAL_CACHE moves the cache.`);
    }
  }

  private fileWithRoom(): GrowingFile {
    mkdirSync(storeFolder(), { recursive: true });
    shrinkTo(this.limit - 2 * this.fileLimit);
    const unfilled = this.ownFiles().find(({ bytes }) => bytes < this.fileLimit);
    return unfilled ?? { path: join(storeFolder(), `${this.prefix}-${randomUUID()}`), bytes: 0 };
  }

  private ownFiles(): CacheFile[] {
    return cacheFiles().filter(({ name }) => name.startsWith(this.prefix));
  }

  /** The texts themselves are never stored. */
  private keyOf(input: string): string {
    return hash(this.prefix + input, KEY_LENGTH);
  }
}

function lineOf(key: string, json: string): string {
  return key + hash(key + json, CHECKSUM_LENGTH) + json;
}

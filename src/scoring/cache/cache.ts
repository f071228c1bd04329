import { createHash, randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf } from '../../errors.js';
import type { Texts } from '../../models/signal.js';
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

const hash = (text: string, length: number): string =>
  createHash('sha256').update(text).digest('base64url').slice(0, length);

/**
 * What one signal gave in earlier runs, in files that are only ever added to. A line holds a hash of the texts, a
 * checksum, and the value as JSON. There are no locks and no index, so no run waits for another, and whatever happens to
 * a file, on a network disk too, can only make the cache forget.
 */
export class SignalCache {
  private readonly prefix: string;
  private readonly limit = limitInBytes();
  private readonly fileLimit = Math.min(LARGEST_FILE, this.limit / 20);
  private file: { path: string; bytes: number } | undefined;
  private canWrite = true;

  constructor(
    signature: string,
    private readonly observer: Observer,
  ) {
    this.prefix = createHash('sha256').update(`${VERSION} ${signature}`).digest('hex').slice(0, 24);
  }

  /** The value of each input, or `undefined` if it is not known. */
  lookUp(inputs: readonly Texts[]): unknown[] {
    const keys = inputs.map((texts) => this.keyOf(texts));
    const wanted = new Set(keys);
    const found = new Map<string, unknown>();
    for (const file of this.ownFiles()) {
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
  put(texts: Texts, value: unknown): void {
    if (!this.canWrite) return;
    // The line break comes first, so that a line which a killed run left unfinished spoils no other.
    const line = `\n${lineOf(this.keyOf(texts), JSON.stringify(value))}`;
    try {
      if (!this.file || this.file.bytes >= this.fileLimit) this.file = this.fileWithRoom();
      appendFileSync(this.file.path, line);
      this.file.bytes += Buffer.byteLength(line);
    } catch (error) {
      this.canWrite = false;
      const cause = codeOf(error) ?? messageOf(error);
      this.observer.note(`Scores could not be cached in ${cacheFolder()} (${cause}). DIALEVAL_CACHE moves the cache.`);
    }
  }

  private fileWithRoom(): { path: string; bytes: number } {
    mkdirSync(storeFolder(), { recursive: true });
    shrinkTo(this.limit - 2 * this.fileLimit);
    const unfilled = this.ownFiles().find(({ bytes }) => bytes < this.fileLimit);
    return unfilled ?? { path: join(storeFolder(), `${this.prefix}-${randomUUID()}`), bytes: 0 };
  }

  private ownFiles(): CacheFile[] {
    return cacheFiles().filter(({ name }) => name.startsWith(this.prefix));
  }

  /** The texts themselves are never stored. */
  private keyOf(texts: Texts): string {
    return hash(this.prefix + JSON.stringify(texts), KEY_LENGTH);
  }
}

function lineOf(key: string, json: string): string {
  return key + hash(key + json, CHECKSUM_LENGTH) + json;
}

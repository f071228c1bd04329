import { createHash } from 'node:crypto';
import { existsSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { EnvironmentError, InputError, messageOf } from '../../errors.js';
import { userCacheFolder } from '../../models/hub/settings.js';
import type { Texts } from '../../models/signal.js';
import type { Observer } from '../../observer.js';
import { VERSION } from '../../package.js';
import { StoreProcess } from '../cache-process.js';

/** What models gave in earlier runs. Whatever goes wrong with it only makes it forget. */
export interface ScoreCache {
  lookUp(signature: string, inputs: readonly Texts[]): Promise<(number[] | undefined)[]>;
  /** Hands the values over at once, so that they outlast a run that is killed. */
  put(signature: string, texts: Texts, values: readonly number[]): void;
  close(): Promise<void>;
}

export interface CacheState {
  folder: string;
  entries: number;
  bytes: number;
  limit_bytes: number;
}

const DEFAULT_LIMIT_MB = 1000;
const KEY_BYTES = 20;
const CHECKSUM_BYTES = 8;
const KEYS_PER_REQUEST = 10_000;

function cacheFolder(): string {
  return resolve(process.env.DIALEVAL_CACHE || join(userCacheFolder(), 'dialeval'));
}

/** A folder of its own, so that clearing it takes nothing else from `DIALEVAL_CACHE`. */
function storeFolder(): string {
  return join(cacheFolder(), 'scores-v1');
}

function limitInBytes(): number {
  const megabytes = Number(process.env.DIALEVAL_CACHE_MB || DEFAULT_LIMIT_MB);
  if (megabytes > 0) return Math.ceil(megabytes * 1e6);
  throw new InputError(`DIALEVAL_CACHE_MB must be a number of megabytes (found "${process.env.DIALEVAL_CACHE_MB}")`);
}

export async function openCache(observer: Observer): Promise<ScoreCache> {
  const start = (mayStartAgain: boolean): StoreProcess =>
    new StoreProcess(storeFolder(), limitInBytes(), ({ reason, isDamage }) => {
      const isEmptied = isDamage && mayStartAgain && tryToClear();
      observer.note(
        isEmptied
          ? `The score cache in ${cacheFolder()} was damaged (${reason}), so it was emptied.`
          : `Scores were not cached in ${cacheFolder()} (${reason}). DIALEVAL_CACHE moves the cache.`,
      );
      if (isEmptied) store = start(false);
    });
  let store = start(true);
  await store.ask({ kind: 'count' });

  return {
    async lookUp(signature, inputs) {
      const found: (number[] | undefined)[] = [];
      for (let first = 0; first < inputs.length; first += KEYS_PER_REQUEST) {
        const keys = inputs.slice(first, first + KEYS_PER_REQUEST).map((texts) => keyOf(signature, texts));
        const reply = await store.ask({ kind: 'get', keys });
        keys.forEach((key, index) => found.push(unseal(key, reply?.records?.[index])));
      }
      return found;
    },
    put(signature, texts, values) {
      const key = keyOf(signature, texts);
      store.tell({ kind: 'put', key, record: seal(key, values) });
    },
    async close() {
      // Damage that shows only now starts another store, which has to end too.
      for (let closed; closed !== store;) await (closed = store).close();
    },
  };
}

/** The texts themselves are never stored. */
function keyOf(signature: string, texts: Texts): string {
  const content = JSON.stringify([VERSION, signature, texts]);
  return createHash('sha256').update(content).digest().toString('base64', 0, KEY_BYTES);
}

/** LMDB keeps no checksums, so each record has one, over its key and its values. */
function seal(key: string, values: readonly number[]): string {
  const bytes = Buffer.from(Float64Array.from(values).buffer);
  const checksum = createHash('sha256').update(key).update(bytes).digest().subarray(0, CHECKSUM_BYTES);
  return Buffer.concat([checksum, bytes]).toString('base64');
}

function unseal(key: string, record: string | null | undefined): number[] | undefined {
  if (!record) return undefined;
  const { buffer } = new Uint8Array(Buffer.from(record, 'base64').subarray(CHECKSUM_BYTES));
  const values = Array.from(new Float64Array(buffer, 0, Math.floor(buffer.byteLength / 8)));
  return seal(key, values) === record ? values : undefined;
}

export async function describeCache(): Promise<CacheState> {
  const state = { folder: cacheFolder(), entries: 0, bytes: 0, limit_bytes: limitInBytes() };
  const data = join(storeFolder(), 'data.mdb');
  if (!existsSync(data)) return state;
  let failure = '';
  const store = new StoreProcess(storeFolder(), state.limit_bytes, ({ reason }) => (failure = reason));
  const reply = await store.ask({ kind: 'count' });
  await store.close();
  if (!reply) throw new EnvironmentError(`cannot read ${storeFolder()} (${failure}): run "dialeval cache clear"`);
  return { ...state, entries: reply.entries ?? 0, bytes: statSync(data).size };
}

export function clearCache(): void {
  try {
    if (existsSync(storeFolder())) rmSync(storeFolder(), { recursive: true, force: true });
  } catch (error) {
    throw new EnvironmentError(`cannot remove ${storeFolder()} (${messageOf(error)}): check who may write to it`);
  }
}

function tryToClear(): boolean {
  try {
    clearCache();
    return true;
  } catch {
    return false;
  }
}

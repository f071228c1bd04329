// The program behind `StoreProcess`: node cache-store.js FOLDER LIMIT_IN_BYTES
import { accessSync, constants, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { open, type Database } from 'lmdb';
import { messageOf } from '../errors.js';
import type { StoreReply, StoreRequest } from './cache-process.js';

type Half = Database<Buffer, Buffer>;

interface Statistics {
  entryCount: number;
  pageSize: number;
  treeBranchPageCount: number;
  treeLeafPageCount: number;
  overflowPages: number;
}

/** Each half may fill this share of the limit. The rest is for the pages that a transaction copies. */
const HALF_SHARE = 0.4;
/** A record makes a transaction copy about one page, so a small cache has small transactions. */
const LIMIT_PER_RECORD = 200_000;
const MOST_RECORDS = 500;

/**
 * Records go into the newer of two halves. When that is full, the older is emptied and they change places. A record
 * that is found in the older half moves to the newer, so what goes is what has not been used for longest.
 */
function serve(folder: string, limitInBytes: number): void {
  mkdirSync(folder, { recursive: true });
  const readOnly = !isWritable(folder);
  const root = open({
    path: folder,
    noSubdir: false,
    readOnly,
    noSync: true,
    overlappingSync: false,
    maxReaders: 1024,
  });
  // The reader of a killed run would keep freed pages from being used again.
  root.readerCheck();
  const halves = ['even', 'odd'].map((name): Half => root.openDB({ name, encoding: 'binary', keyEncoding: 'binary' }));
  const state = root.openDB<number, string>({ name: 'state' });
  const newer = (): number => (state.get('newer') === 1 ? 1 : 0);
  const pending: [Buffer, Buffer][] = [];

  function flush(): void {
    while (pending.length > 0) {
      const records = pending.splice(0, Math.min(Math.ceil(limitInBytes / LIMIT_PER_RECORD), MOST_RECORDS));
      if (readOnly) continue;
      root.transactionSync(() => {
        let half = newer();
        if (bytesOf(halves[half]) >= HALF_SHARE * limitInBytes) {
          half = 1 - half;
          halves[half].clearSync();
          state.putSync('newer', half);
        }
        for (const [key, record] of records) {
          halves[half].putSync(key, record);
          halves[1 - half].removeSync(key);
        }
      });
    }
  }

  function keep(key: Buffer, record: Buffer): void {
    if (pending.push([key, record]) === 1) setImmediate(flush);
  }

  function find(text: string, half: number): string | null {
    const key = Buffer.from(text, 'base64');
    const recent = halves[half].getBinary(key);
    const old = recent ? undefined : halves[1 - half].getBinary(key);
    if (old) keep(key, old);
    return (recent ?? old)?.toString('base64') ?? null;
  }

  function finish(): void {
    flush();
    if (readOnly) throw new Error('it is read-only');
    void root.close().then(() => process.exit(0));
  }

  process.on('message', (request: StoreRequest) => {
    if (request.kind === 'put') return keep(Buffer.from(request.key, 'base64'), Buffer.from(request.record, 'base64'));
    if (request.kind === 'close') return finish();
    flush();
    if (request.kind === 'count')
      return reply({ entries: statisticsOf(halves[0]).entryCount + statisticsOf(halves[1]).entryCount });
    const half = newer();
    reply({ records: request.keys.map((key) => find(key, half)) });
  });
  process.on('disconnect', finish);
}

function statisticsOf(half: Half): Statistics {
  return half.getStats() as Statistics;
}

function bytesOf(half: Half): number {
  const { pageSize, treeBranchPageCount, treeLeafPageCount, overflowPages } = statisticsOf(half);
  return pageSize * (treeBranchPageCount + treeLeafPageCount + overflowPages);
}

function isWritable(folder: string): boolean {
  try {
    const files = ['data.mdb', 'lock.mdb'].map((name) => join(folder, name)).filter((path) => existsSync(path));
    for (const path of [folder, ...files]) accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function reply(message: StoreReply, then = (): void => undefined): void {
  process.send!(message, then);
}

process.on('uncaughtException', (error) => {
  const reason = messageOf(error);
  const isOfDisk =
    'syscall' in error || /read-only|permission|no space|input\/output|quota|too large|_FULL|allocate/i.test(reason);
  process.removeAllListeners('message').removeAllListeners('disconnect');
  reply({ failure: { reason, isDamage: !isOfDisk } }, () => process.exit(1));
});
// Ctrl-C reaches this process too. It ends when the run does, with all that it was sent written.
process.on('SIGINT', () => undefined);

serve(process.argv[2], Number(process.argv[3]));

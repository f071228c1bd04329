import { fork, type ChildProcess } from 'node:child_process';
import { packagePath } from '../package.js';

/** Keys and records travel as base64. A `put` has no reply. */
export type StoreRequest =
  | { kind: 'count' }
  | { kind: 'get'; keys: string[] }
  | { kind: 'put'; key: string; record: string }
  | { kind: 'close' };

export interface StoreReply {
  entries?: number;
  records?: (string | null)[];
  /** The store's last word. */
  failure?: StoreFailure;
}

export interface StoreFailure {
  reason: string;
  /** Whether the files are at fault, and not the disk or its permissions. */
  isDamage: boolean;
}

const PATIENCE_MS = 60_000;
const CRASHES = ['SIGSEGV', 'SIGBUS', 'SIGABRT', 'SIGFPE', 'SIGILL'];
/** Windows reports a crash as an exit code from here up. */
const FIRST_CRASH_CODE = 0xc0000000;

/**
 * The store of the score cache, in a process of its own. LMDB trusts its file, and a damaged one can crash or hang
 * whoever reads it. The process also goes on writing while a model blocks this thread, or after this one is killed.
 */
export class StoreProcess {
  private readonly child: ChildProcess;
  private readonly ended: Promise<void>;
  private readonly waiting: ((reply: StoreReply) => void)[] = [];
  private failure: StoreFailure | undefined;

  /** `onFailure` is called once, when the process has ended badly. From then on nothing is found or kept. */
  constructor(folder: string, limitInBytes: number, onFailure: (failure: StoreFailure) => void) {
    this.child = fork(packagePath('dist/scoring/cache-store.js'), [folder, String(limitInBytes)], {
      execArgv: [],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.child.on('message', (reply: StoreReply) => {
      if (reply.failure) this.failure = reply.failure;
      else this.waiting.shift()?.(reply);
    });
    this.ended = new Promise<StoreFailure | undefined>((resolve) => {
      this.child.on('error', (error) => resolve({ reason: error.message, isDamage: false }));
      this.child.on('close', (code, signal) => {
        const isDamage = signal ? CRASHES.includes(signal) : Number(code) >= FIRST_CRASH_CODE;
        resolve(code === 0 ? undefined : { reason: `its store ended with ${signal ?? code}`, isDamage });
      });
    }).then((ending) => {
      const failure = this.failure ?? ending;
      if (failure) onFailure(failure);
    });
  }

  tell(request: StoreRequest): void {
    // A message that cannot be sent shows as the end of the process.
    if (this.child.connected) this.child.send(request, () => undefined);
  }

  /** Gives `undefined` if the process ends first. */
  async ask(request: StoreRequest): Promise<StoreReply | undefined> {
    const reply = new Promise<StoreReply>((resolve) => this.waiting.push(resolve));
    const timer = setTimeout(() => {
      this.failure = { reason: 'its store did not answer', isDamage: true };
      this.child.kill('SIGKILL');
    }, PATIENCE_MS);
    this.tell(request);
    try {
      return await Promise.race([reply, this.ended.then(() => undefined)]);
    } finally {
      clearTimeout(timer);
    }
  }

  async close(): Promise<void> {
    await this.ask({ kind: 'close' });
  }
}

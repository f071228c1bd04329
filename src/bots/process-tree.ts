import { type ChildProcess, spawn, spawnSync, type SpawnOptions } from 'node:child_process';

const IS_WINDOWS = process.platform === 'win32';
/** How long a process has to end after it was told to, before it is killed. */
const GRACE_MS = 1000;

const running = new Set<ProcessTree>();
const killAll = (): void => running.forEach((tree) => tree.signal('SIGKILL'));

/** A process and all that it starts. They are a group of their own, so Ctrl-C reaches dialeval alone and fails no turn. */
export class ProcessTree {
  readonly child: ChildProcess;
  /** Settles once the process has ended and all its output is read, and says how it ended. */
  readonly ended: Promise<string>;

  constructor(command: string, args: readonly string[], options: SpawnOptions) {
    this.child = spawn(command, args, { ...options, detached: !IS_WINDOWS, windowsHide: true });
    if (running.add(this).size === 1) process.on('exit', killAll);
    this.ended = new Promise((resolve) => {
      this.child.on('error', ({ message }) => resolve(`could not be started (${message})`));
      this.child.on('close', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with ${code}`));
    });
    // Its own children may hold its output open.
    this.child.on('exit', () => void this.stop());
    // Writing to a process that has ended fails, which `ended` already says.
    for (const pipe of this.child.stdio) pipe?.on('error', () => undefined);
  }

  /** Resolves when the process has ended, or after this long. */
  async endsWithin(milliseconds: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([this.ended, new Promise((resolve) => (timer = setTimeout(resolve, milliseconds)))]);
    clearTimeout(timer);
  }

  async stop(): Promise<void> {
    this.signal('SIGTERM');
    await this.endsWithin(GRACE_MS);
    this.signal('SIGKILL');
    if (running.delete(this) && running.size === 0) process.off('exit', killAll);
    for (const pipe of this.child.stdio) pipe?.destroy();
    await this.endsWithin(GRACE_MS);
  }

  signal(name: NodeJS.Signals): void {
    const { pid, exitCode } = this.child;
    if (pid === undefined || !running.has(this)) return;
    try {
      if (!IS_WINDOWS) process.kill(-pid, name);
      else if (exitCode === null) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
    } catch {
      // The whole group has ended already.
    }
  }
}

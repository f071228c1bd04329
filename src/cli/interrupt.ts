import { constants } from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export class Interrupted extends Error {
  /** As a shell reports a process that the signal has ended: 130 for Ctrl-C. */
  readonly exitCode: number;

  constructor(signal: NodeJS.Signals, advice: string) {
    super(`the run was interrupted (${advice})`);
    this.exitCode = 128 + constants.signals[signal];
  }
}

/** Turns Ctrl-C, or a cancelled job, into an abort, so that the work can end the processes that it has started. */
export async function untilInterrupted<Result>(
  advice: string,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const abort = (signal: NodeJS.Signals): void => controller.abort(new Interrupted(signal, advice));
  for (const signal of SIGNALS) process.on(signal, abort);
  try {
    return await work(controller.signal);
  } finally {
    for (const signal of SIGNALS) process.off(signal, abort);
  }
}

import { setImmediate } from 'node:timers/promises';

/** One long job, such as a download or a model's pass over the texts. */
export interface Task {
  advance(amount: number): void;
}

/** Something that the user should know to read the result rightly. */
export interface Note {
  /** A note of the kind `turns` speaks of the turns that were scored, and so of one shard. Others hold for the run. */
  readonly kind: 'run' | 'turns';
  readonly message: string;
}

/** Whoever watches the work, and may stop it. */
export interface Observer {
  /** The kind is `run` unless it is given. A note on the `work`, such as what it cost, is shown but is no part of a result. */
  note(message: string, kind?: Note['kind'] | 'work'): void;
  start(label: string, total: number, unit: string): Task;
  readonly signal?: AbortSignal;
}

export interface RecordingObserver extends Observer {
  readonly notes: Note[];
}

export const UNOBSERVED: Observer = { note: () => undefined, start: () => ({ advance: () => undefined }) };

/** Passes everything on, each note only once, and keeps the notes for a result. */
export function recording(observer: Observer): RecordingObserver {
  const notes: Note[] = [];
  const shown = new Set<string>();
  return {
    ...observer,
    notes,
    note(message, kind = 'run') {
      if (shown.has(message)) return;
      shown.add(message);
      if (kind !== 'work') notes.push({ kind, message });
      observer.note(message, kind);
    },
  };
}

const LONGEST_BLOCK_MS = 50;
let lastPause = 0;

/** Throws if the caller has aborted. Long loops await this, so that the caller's timers get their turn to do so. */
export async function stopIfAborted({ signal }: Observer): Promise<void> {
  if (signal && performance.now() - lastPause > LONGEST_BLOCK_MS) {
    await setImmediate();
    lastPause = performance.now();
  }
  signal?.throwIfAborted();
}

import { recording, type RecordingObserver, type Task } from '../observer.js';
import { type Command, mergeOptions, type Options, type Settings } from './options/settings.js';

const PROGRESS_INTERVAL_MS = 100;

/** What every command starts with: its settings, and an observer that reports to the caller and keeps the notes. */
export async function startCommand<Name extends Command>(
  command: Name,
  options: Options<Name>,
): Promise<{ settings: Settings<Name>; observer: RecordingObserver }> {
  const settings = await mergeOptions(command, options);
  const { onProgress, onNote, signal } = settings;
  signal?.throwIfAborted();

  function start(label: string, total: number, unit: string): Task {
    let done = 0;
    let reported = -Infinity;
    function advance(amount: number): void {
      done += amount;
      if (onProgress && ((done >= total && amount > 0) || performance.now() - reported >= PROGRESS_INTERVAL_MS)) {
        onProgress({ label, done, total, unit });
        reported = performance.now();
      }
      signal?.throwIfAborted();
    }
    advance(0);
    return { advance };
  }
  return { settings, observer: recording({ note: (message) => onNote?.(message), start, signal }) };
}

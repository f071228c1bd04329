import type { Observer, Task } from '../observer.js';
import { escapeTerminal } from '../reports/formats/escape.js';

const { stderr } = process;
const interactive = stderr.isTTY && !process.env.CI && process.env.TERM !== 'dumb';
/** Milliseconds between two reports: a moving bar for people, an occasional line for logs. */
const PAUSE = interactive ? 200 : 20_000;
const CLEAR_LINE = interactive ? '\r\x1b[K' : '';
const BAR = 20;

/** Progress and notes on stderr. Progress is drawn as work is reported, since a model blocks all timers. */
export const terminal: Observer = {
  note: (message) => tell('note', message),
  start(label, total, unit): Task {
    const started = Date.now();
    let reported = started;
    let done = 0;
    return {
      advance(amount) {
        done += amount;
        const now = Date.now();
        if (now - reported < PAUSE || done <= 0) return;
        reported = now;
        const share = Math.min(1, done / total);
        const left = `${Math.floor(100 * share)}%, ${duration(((now - started) * (1 - share)) / share)} left`;
        const name = escapeTerminal(label);
        if (interactive) {
          const line = `${'█'.repeat(Math.round(BAR * share)).padEnd(BAR, '░')} ${left}  ${name}`;
          stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1));
        } else {
          stderr.write(`${name}: ${Math.round(done)} of ${Math.round(total)} ${unit}, ${left}\n`);
        }
      },
      finish() {
        if (interactive) stderr.write(CLEAR_LINE);
      },
    };
  },
};

export function tell(kind: 'note' | 'error', message: string): void {
  stderr.write(`${CLEAR_LINE}${kind}: ${message.split('\n').map(escapeTerminal).join('\n  ')}\n`);
}

function duration(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  if (seconds < 90) return `${seconds} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

import type { CallOptions } from '../commands/options/settings.js';
import { escapeCommands, escapeTerminal } from '../reports/formats/escape.js';
import { maskPersonalData } from '../text/masking.js';

const { stderr } = process;
const interactive = stderr.isTTY && !process.env.CI && process.env.TERM !== 'dumb';
/** Milliseconds between two reports: a moving bar for people, an occasional line for logs. */
const PAUSE = interactive ? 200 : 20_000;
const CLEAR_LINE = interactive ? '\r\x1b[K' : '';
const BAR = 20;
/** Notes wait for the result, but not through a long run, which one of them may be a reason to stop. */
const LONGEST_HOLD_MS = 20_000;

let started = 0;
let drawn = 0;
const heldNotes: string[] = [];
let heldSince = 0;
let holdTimer: NodeJS.Timeout | undefined;

/** Progress and notes on stderr. Progress is drawn as work is reported, since a model blocks all timers. */
export const terminal: CallOptions = {
  onNote(message) {
    if (heldNotes.push(message) > 1) return;
    heldSince = performance.now();
    holdTimer = setTimeout(showNotes, LONGEST_HOLD_MS).unref();
  },
  onProgress({ label, done, total, unit }) {
    if (performance.now() - heldSince > LONGEST_HOLD_MS) showNotes();
    const now = Date.now();
    if (done === 0) started = drawn = now;
    if (done >= total) return void stderr.write(CLEAR_LINE);
    if (now - drawn < PAUSE) return;
    drawn = now;
    const share = done / total;
    const left = `${Math.floor(100 * share)}%, ${duration(((now - started) * (1 - share)) / share)} left`;
    const name = escapeTerminal(label);
    if (interactive) {
      const line = `${'█'.repeat(Math.round(BAR * share)).padEnd(BAR, '░')} ${left}  ${name}`;
      stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1));
    } else {
      stderr.write(`${name}: ${Math.round(done)} of ${Math.round(total)} ${unit}, ${left}\n`);
    }
  },
};

/** Prints the notes that have been held back, shortest first. */
export function showNotes(): void {
  clearTimeout(holdTimer);
  for (const note of heldNotes.splice(0).sort((a, b) => a.length - b.length)) tell('note', note);
}

export function tell(kind: 'note' | 'error', message: string): void {
  const lines = maskPersonalData(message).split('\n').map(escapeTerminal).join('\n  ');
  stderr.write(`${CLEAR_LINE}${kind}: ${escapeCommands(lines)}\n`);
}

function duration(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  if (seconds < 90) return `${seconds} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

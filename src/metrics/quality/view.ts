import type { Turn } from '../../hierarchy/levels.js';
import { normalize } from './normalize.js';

const HISTORY_TURNS = 4;
/** About 55 English words. No token is shorter than a byte, so a window always fits a model. */
const WINDOW_BYTES = 300;

/** The last things said before the response, normalised, oldest first. One speaker's run of utterances is one entry. */
export function historyOf(turn: Turn): string[] {
  const history: string[] = [];
  let said = turn.context;
  while (said && history.length < HISTORY_TURNS) {
    const run: string[] = [];
    for (const { speaker } = said; said?.speaker === speaker; said = said.previous) run.unshift(normalize(said.text));
    history.unshift(run.filter((text) => text !== '').join(' '));
  }
  return history;
}

/** Cuts a normalised text into windows: between sentences where it can, else between words, else anywhere. */
export function windowsOf(text: string): string[] {
  return text === '' ? [] : cut(text, [/(?<=[.!?] )/u, /(?<= )/u, /(?:)/u]).map((window) => window.trim());
}

function cut(text: string, [boundary, ...finer]: readonly RegExp[]): string[] {
  if (fits(text)) return [text];
  const windows: string[] = [];
  for (const piece of text.split(boundary).flatMap((part) => cut(part, finer))) {
    const last = windows.length - 1;
    if (last >= 0 && fits(windows[last] + piece)) windows[last] += piece;
    else windows.push(piece);
  }
  return windows;
}

function fits(text: string): boolean {
  return Buffer.byteLength(text.trimEnd()) <= WINDOW_BYTES;
}

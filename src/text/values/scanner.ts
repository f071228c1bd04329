import type { Span } from './value.js';

/** Stands for the characters of a value that has been read. No pattern matches it. */
const TAKEN = '\0';

/** A text from which values are taken one after another, so that the digits of a date are not read again as numbers. */
export class Scanner {
  /** What is left, in the same places. Digits of every script are ASCII, and so are spaces, hyphens and minus signs. */
  rest: string;

  constructor(private readonly text: string) {
    this.rest = text
      .replace(/(?![0-9])\p{Nd}/gu, (digit) => String(worthOf(digit)).padStart(digit.length, '0'))
      .replace(/[\u00a0\u2009\u202f]/g, ' ')
      .replace(/[‐‑−]/g, '-')
      .replaceAll('：', ':');
  }

  take(start: number, length: number): Span {
    this.rest = this.rest.slice(0, start) + TAKEN.repeat(length) + this.rest.slice(start + length);
    return { text: this.text.slice(start, start + length), start };
  }

  /** Takes each match of which `read` makes at least one meaning. */
  takeAll<Meaning>(pattern: RegExp, read: (match: RegExpExecArray) => readonly Meaning[]): (Meaning & Span)[] {
    return [...this.rest.matchAll(pattern)].flatMap((match) => {
      const meanings = read(match);
      const span = meanings.length > 0 && this.take(match.index, match[0].length);
      return span ? meanings.map((meaning) => ({ ...meaning, ...span })) : [];
    });
  }
}

/** Unicode has the ten digits of each script in a row. */
function worthOf(digit: string): number {
  let before = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(digit.codePointAt(0)! - before - 1))) before++;
  return before % 10;
}

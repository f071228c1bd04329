import { TextDecoder } from 'node:util';
import { InputError } from '../../errors.js';
import { decoderFor } from '../../text/decode.js';
import { LIMITS, recordTooLong } from '../limits.js';
import { type OpenFile, peek } from './open.js';

/** Enough to tell a file's type and find its header. */
const HEAD_CHARACTERS = 2 ** 16;

/** A file's text, with every kind of line end as `\n`. It can be read once. */
export interface Text {
  readonly head: string;
  /** Starts again at the first character. */
  readonly chunks: AsyncIterable<string>;
}

export async function decode(file: OpenFile, given: string | undefined, note: (text: string) => void): Promise<Text> {
  const decoder = decoderFor(file.head, given);
  if (!given && decoder.encoding === 'windows-1252')
    note('not UTF-8, so read as Windows-1252 (--encoding names another)');
  const { first, all } = await peek(unixLineEnds(decoded(file, decoder)), (chunk) => chunk.length, HEAD_CHARACTERS);
  return { head: first.join(''), chunks: all };
}

async function* decoded({ bytes, path }: OpenFile, decoder: TextDecoder): AsyncGenerator<string> {
  let line = 1;
  const next = (chunk?: Buffer): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      const before = new TextDecoder(decoder.encoding).decode(chunk).replace(/^\uFFFD+|\uFFFD[^]*/g, '');
      throw new InputError(
        `these bytes are not ${decoder.encoding} text: save the file as UTF-8, or name its encoding, as in --encoding windows-1252`,
        { file: path, line: line + countLineBreaks(before) },
      );
    }
  };
  for await (const chunk of bytes) {
    const text = next(chunk);
    line += countLineBreaks(text);
    yield text;
  }
  yield next();
}

/**
 * A lone `\r` ends a line only in a file that starts with more of them than of `\n`. Elsewhere it is part of a text, and taking it
 * for a line end would shift parallel files against each other.
 */
async function* unixLineEnds(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let lineEnd: RegExp | undefined;
  let held = '';
  for await (const chunk of chunks) {
    const text = held + chunk;
    held = text.endsWith('\r') ? '\r' : '';
    const whole = held ? text.slice(0, -1) : text;
    if (!lineEnd && /[\r\n]/.test(whole)) {
      const isMac = whole.split(/\r(?!\r?\n)/).length > whole.split('\n').length;
      lineEnd = isMac ? /\r\n?/g : /\r{1,2}\n/g;
    }
    yield lineEnd && whole.includes('\r') ? whole.replace(lineEnd, '\n') : whole;
  }
  if (held) yield '\n';
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** The lines of a text in batches, each with the number of its first line. */
export async function* linesOf({ chunks }: Text, file: string): AsyncGenerator<{ first: number; lines: string[] }> {
  let first = 1;
  let unfinished = '';
  for await (const chunk of chunks) {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    if (lines[0].length > LIMITS.record) throw recordTooLong({ file, line: first });
    unfinished = lines.pop() ?? '';
    yield { first, lines };
    first += lines.length;
  }
  if (unfinished) yield { first, lines: [unfinished] };
}

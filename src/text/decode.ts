import type * as Detector from 'jschardet';
import { readFile } from 'node:fs/promises';
import { TextDecoder } from 'node:util';
import { InputError } from '../errors.js';
import { loadDependency } from '../package.js';

/** How much of a file its encoding is told from. */
export const SAMPLE_BYTES = 2 ** 18;

/** The encodings that the detector chooses between, by their Python names, and the decoder's name for each. */
const NAMES: Record<string, string> = {
  ascii: 'utf-8',
  'utf-8': 'utf-8',
  'utf-8-sig': 'utf-8',
  'utf-16-le': 'utf-16le',
  'utf-16-be': 'utf-16be',
  cp1252: 'windows-1252',
};
const DETECTION = {
  includeEncodings: Object.keys(NAMES),
  noMatchEncoding: 'utf-8',
  maxBytes: SAMPLE_BYTES,
  compatNames: false,
};

/**
 * A decoder for the file that starts with these bytes. It throws on bytes that it cannot decode. Call it with
 * `{ stream: true }`: without, Node 20 reads Windows-1252 as Latin-1.
 */
export function decoderFor(start: Buffer, given?: string): TextDecoder {
  const encoding = given ?? loadDependency<typeof Detector>('jschardet').chardet.detect(start, DETECTION).encoding;
  try {
    return new TextDecoder(NAMES[encoding ?? 'utf-8'] ?? encoding, { fatal: true });
  } catch {
    throw new InputError(`--encoding ${given} is not known: try utf-8, utf-16le, windows-1252, shift_jis or gbk`);
  }
}

/** The whole of a small text file. */
export async function readTextFile(path: string): Promise<string> {
  const bytes = await readFile(path);
  const decoder = decoderFor(bytes);
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}

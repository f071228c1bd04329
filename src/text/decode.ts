import type * as Detector from 'jschardet';
import { readFile } from 'node:fs/promises';
import { TextDecoder } from 'node:util';
import { InputError } from '../errors.js';
import { loadDependency } from '../package.js';

/** How much of a file its encoding is told from. */
export const SAMPLE_BYTES = 2 ** 18;

/** The encodings that the detector chooses between, and the decoder's name for each. */
const DECODERS: Record<string, string> = {
  ascii: 'utf-8',
  'utf-8': 'utf-8',
  'utf-8-sig': 'utf-8',
  'utf-16': 'utf-16',
  'utf-16-le': 'utf-16le',
  'utf-16-be': 'utf-16be',
  cp1252: 'windows-1252',
};

/**
 * A decoder for the file that starts with these bytes. It throws on bytes that it cannot decode. Call it with
 * `{ stream: true }`: without, Node 20 reads Windows-1252 as Latin-1.
 */
export function decoderFor(start: Buffer, encoding = detectEncoding(start)): TextDecoder {
  // To the decoder, plain "utf-16" is little-endian whatever the byte order mark says.
  const label = /^utf-?16$/i.test(encoding) ? `utf-16${start[0] === 0xfe ? 'be' : 'le'}` : encoding;
  try {
    return new TextDecoder(label.replace(/-sig$/i, ''), { fatal: true });
  } catch {
    throw new InputError(`--encoding ${encoding} is not known: try utf-8, utf-16, windows-1252, shift_jis or gbk`);
  }
}

function detectEncoding(start: Buffer): string {
  // The package's bundle for `require` loads faster than its many modules.
  const { chardet } = loadDependency<typeof Detector>('jschardet');
  const wholeLines = start.length < SAMPLE_BYTES ? start : start.subarray(0, start.lastIndexOf('\n') + 1 || undefined);
  const options = { includeEncodings: Object.keys(DECODERS), noMatchEncoding: 'utf-8', maxBytes: SAMPLE_BYTES };
  return DECODERS[chardet.detect(wholeLines, { ...options, compatNames: false }).encoding ?? 'utf-8'];
}

/** The whole of a small text file, in whichever encoding it has. */
export async function readTextFile(path: string): Promise<string> {
  const bytes = await readFile(path);
  const decoder = decoderFor(bytes);
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}

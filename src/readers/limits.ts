import { InputError, type Location } from '../errors.js';

const MB = 2 ** 20;

/** Each is far above real use. They exist so that a wrong file is refused before it fills the memory. */
export const LIMITS = {
  /** Characters in a line, a table row, or an item of a JSON array. */
  record: 32 * MB,
  nesting: 500,
  /** Characters in an utterance. A token has at least one, so this bounds the tokens too. */
  text: 1_000_000,
  /** Bytes of a file that has to be held whole: xlsx, Parquet and Arrow. */
  wholeFile: 1024 * MB,
  /** Unpacked bytes of a workbook. */
  workbook: 256 * MB,
  /** Unpacked bytes of the data file in a zip. */
  zipped: 256 * MB,
  /** How many times its size a gzip or zip file may unpack to, once it is past `freeExpansion` bytes or `freeLines` lines. */
  expansion: 200,
  freeExpansion: 16 * MB,
  freeLines: 250_000,
} as const;

export function megabytes(bytes: number): string {
  return `${Math.round(bytes / MB)} MB`;
}

export function recordTooLong(location: Location): InputError {
  return new InputError(
    `this row is over the limit of ${megabytes(LIMITS.record)}: check that the file has its line breaks and closes its quotes, and save a long log as JSON Lines`,
    location,
  );
}

export function nestedTooDeep(location?: Location): InputError {
  return new InputError(`lists or objects are nested beyond the limit of ${LIMITS.nesting} levels`, location);
}

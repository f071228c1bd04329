/** A text, or a pair of texts, as the model reads it. */
export interface Tokens {
  readonly ids: ArrayLike<number>;
  /** For each token, 0 or 1: the text of a pair that it belongs to. */
  readonly segments?: ArrayLike<number>;
}

/** Texts laid end to end, so that the large matrix products see no padding, and in padded rows for attention. */
export interface Packing {
  readonly texts: readonly Tokens[];
  /** At least 1, since not every device takes empty tensors. */
  readonly tokens: number;
  /** Where each text starts among the tokens. */
  readonly starts: readonly number[];
  readonly rows: number;
  readonly width: number;
  /** Where each text starts in the rows, counting through all of them. */
  readonly places: readonly number[];
}

/** The floats in a processor's widest vector. */
const LANES = 16;

/**
 * Sums along a row are taken in lanes and blocks whose sizes are powers of two. So a text is placed at a multiple of the
 * power of two that holds it: its sums then round alike in every batch, and on one CPU its states are the same to the bit.
 */
export function pack(texts: readonly Tokens[]): Packing {
  let tokens = 0;
  const lengths = texts.map(({ ids }) => ids.length);
  const starts = lengths.map((length) => (tokens += length) - length);
  const width = LANES * Math.ceil(Math.max(1, ...lengths) / LANES);
  const places = new Array<number>(texts.length);
  const taken = [0];
  for (const text of [...texts.keys()].sort((a, b) => lengths[b] - lengths[a])) {
    const free = taken.findIndex((columns) => columns + lengths[text] <= width);
    const row = free < 0 ? taken.push(0) - 1 : free;
    places[text] = row * width + taken[row];
    taken[row] += Math.max(LANES, 2 ** Math.ceil(Math.log2(lengths[text])));
  }
  return { texts, tokens: tokens || 1, starts, rows: taken.length, width, places };
}

/** One number for each token. */
export function perToken(
  { texts, tokens, starts }: Packing,
  valuesOf: (text: Tokens, index: number) => ArrayLike<number>,
): Int32Array {
  const values = new Int32Array(tokens);
  texts.forEach((text, index) => values.set(valuesOf(text, index), starts[index]));
  return values;
}

/** `length` whole numbers from `start` up. */
export function countFrom(start: number, length: number): Int32Array {
  return new Int32Array(length).map((_, place) => start + place);
}

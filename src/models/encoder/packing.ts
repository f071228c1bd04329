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
  const width = widthFor(Math.max(1, ...lengths));
  const places = new Array<number>(texts.length);
  const taken = [0];
  let row = 0;
  let previous = Infinity;
  for (const text of [...texts.keys()].sort((a, b) => lengths[b] - lengths[a])) {
    // Rows that were too full for one text are too full for the next of its length.
    if (lengths[text] < previous) row = 0;
    previous = lengths[text];
    while (taken[row] + previous > width) if (++row === taken.length) taken.push(0);
    places[text] = row * width + taken[row];
    taken[row] += Math.max(LANES, 2 ** Math.ceil(Math.log2(previous)));
  }
  return { texts, tokens: tokens || 1, starts, rows: taken.length, width, places };
}

/** The width of the rows of a batch whose longest text has so many tokens. */
export const widthFor = (tokens: number): number => LANES * Math.ceil(tokens / LANES);

/** One number for each token. */
export function perToken(
  { texts, tokens, starts }: Packing,
  valueOf: (text: Tokens, token: number, index: number) => number,
): Int32Array {
  const values = new Int32Array(tokens);
  texts.forEach((text, index) => {
    for (let token = 0; token < text.ids.length; token++) values[starts[index] + token] = valueOf(text, token, index);
  });
  return values;
}

/** `length` whole numbers from `start` up. */
export function countFrom(start: number, length: number): number[] {
  return Array.from({ length }, (_, place) => start + place);
}

/** A short text that stands for a sequence of ids. It uses the code points above the surrogates, which could pair up. */
export const keyOfIds = (ids: readonly number[]): string => String.fromCodePoint(...ids.map((id) => id + 0xe000));

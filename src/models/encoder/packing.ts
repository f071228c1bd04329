/** A text, or a pair of texts, as the model reads it. */
export interface Tokens {
  readonly ids: ArrayLike<number>;
  /** For each token, 0 or 1: the text of a pair that it belongs to. */
  readonly segments?: ArrayLike<number>;
}

/** Texts laid end to end in rows of one width, so that matrix products see next to no padding. */
export interface Packing {
  readonly texts: readonly Tokens[];
  readonly rows: number;
  readonly width: number;
  /** Where each text starts, counting through all rows. */
  readonly starts: readonly number[];
}

/** Attention costs as much as the rest of a layer in rows of about this width. */
const ATTENTION_PARITY = 1800;

/** Best fit, longest text first. */
function fill(texts: readonly Tokens[], longestFirst: readonly number[], width: number): Packing {
  const rowsByRoom = new Array<number[] | undefined>(width + 1);
  const starts = new Array<number>(texts.length);
  let rows = 0;
  for (const text of longestFirst) {
    const { length } = texts[text].ids;
    let room = length;
    while (room < width && !rowsByRoom[room]?.length) room++;
    const row = rowsByRoom[room]?.pop() ?? rows++;
    starts[text] = (row + 1) * width - room;
    (rowsByRoom[room - length] ??= []).push(row);
  }
  return { texts, rows, width, starts };
}

/**
 * Packs texts at the width that costs least. Texts of one length get a row each. With no text there is one token of
 * padding, since not every device takes empty tensors.
 */
export function pack(texts: readonly Tokens[]): Packing {
  if (texts.length === 0) return { texts, rows: 1, width: 1, starts: [] };
  const longestFirst = [...texts.keys()].sort((a, b) => texts[b].ids.length - texts[a].ids.length);
  const longest = texts[longestFirst[0]].ids.length;
  const cost = ({ rows, width }: Packing): number => rows * width * (ATTENTION_PARITY + width);
  const tokens = texts.reduce((sum, text) => sum + text.ids.length, 0);
  let best = fill(texts, longestFirst, longest);
  // Stops at the width that would cost more than the best even with no padding.
  for (let width = longest + 1; width <= tokens && tokens * (ATTENTION_PARITY + width) < cost(best); width++) {
    const packing = fill(texts, longestFirst, width);
    if (cost(packing) < cost(best)) best = packing;
  }
  return best;
}

/** One number for each place in the rows: `valuesOf` a text where it lies, and 0 in the padding. */
export function perToken(
  { texts, rows, width, starts }: Packing,
  valuesOf: (text: Tokens, index: number) => ArrayLike<number>,
): Int32Array {
  const values = new Int32Array(rows * width);
  texts.forEach((text, index) => values.set(valuesOf(text, index), starts[index]));
  return values;
}

/** `length` whole numbers from `start` up. */
export function countFrom(start: number, length: number): Int32Array {
  return new Int32Array(length).map((_, place) => start + place);
}

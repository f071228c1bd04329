import type { Splitter } from './files.js';

// SentencePiece's unigram model (Kudo 2018). Transformers.js puts NFKC in place of a model's own table of
// replacements, and sums scores in double precision; both change token ids, so it is not used for this.

export interface UnigramModel {
  /** In the order of their ids. A piece without a score, such as `<s>`, never matches text. */
  readonly pieces: readonly (readonly [piece: string, score: number | undefined])[];
  readonly unknownId: number;
  /** Whether an unknown character is spelt in pieces such as `<0xE2>`. */
  readonly byteFallback: boolean;
  /** The compiled table of replacements; may be empty. */
  readonly charsmap: Buffer;
  readonly addDummyPrefix: boolean;
  readonly removeExtraWhitespaces: boolean;
}

const UNKNOWN_PENALTY = 10;

export function unigramSplitter(model: UnigramModel, lowercases: boolean): Splitter {
  const { pieces, unknownId } = model;
  const ids = new Map(pieces.map(([piece], id) => [piece, id]));
  const scores = Float32Array.from(pieces, ([, score]) => score ?? NaN);
  const longest = pieces.reduce((most, [piece]) => Math.max(most, piece.length), 0);
  const unknownScore = Math.fround(
    scores.reduce((least, score) => (score < least ? score : least), 0) - UNKNOWN_PENALTY,
  );
  const replace = replacer(model.charsmap);

  /** For each place in the text, the last piece of the likeliest way to get there. */
  function likeliestPieces(text: string): { starts: Int32Array; lastIds: Int32Array } {
    const best = new Float32Array(text.length + 1).fill(-Infinity, 1);
    const starts = new Int32Array(text.length + 1);
    const lastIds = new Int32Array(text.length + 1);
    const offer = (start: number, end: number, id: number, score: number): void => {
      if (!(Math.fround(best[start] + score) > best[end])) return;
      best[end] = best[start] + score;
      starts[end] = start;
      lastIds[end] = id;
    };
    for (let start = 0, next; start < text.length; start = next) {
      next = start + (text.codePointAt(start)! > 0xffff ? 2 : 1);
      for (let end = next; end <= Math.min(text.length, start + longest); end++) {
        const id = ids.get(text.slice(start, end));
        if (id !== undefined && !Number.isNaN(scores[id])) offer(start, end, id, scores[id]);
        else if (end === next) offer(start, end, unknownId, unknownScore);
      }
    }
    return { starts, lastIds };
  }

  function split(raw: string): number[] {
    const text = markSpaces(replace(raw), model);
    const { starts, lastIds } = likeliestPieces(text);
    const backwards: number[] = [];
    for (let end = text.length; end > 0; end = starts[end]) {
      if (lastIds[end] === unknownId && model.byteFallback) {
        const bytes = Buffer.from(text.slice(starts[end], end)).toString('hex').toUpperCase().match(/../g)!;
        backwards.push(...bytes.reverse().map((byte) => ids.get(`<0x${byte}>`) ?? unknownId));
      } else if (lastIds[end] !== unknownId || backwards.at(-1) !== unknownId) {
        backwards.push(lastIds[end]);
      }
    }
    return backwards.reverse();
  }

  return { isByteLevel: false, lowercases, idOf: (token) => ids.get(token), split };
}

function markSpaces(text: string, { addDummyPrefix, removeExtraWhitespaces }: UnigramModel): string {
  const prefix = addDummyPrefix ? '▁' : '';
  if (!removeExtraWhitespaces) return prefix + text.replaceAll(' ', '▁');
  return (prefix + text.replace(/^ +/, '').replace(/ +/g, '▁')).replace(/(?<!▁)▁+$/, '');
}

/**
 * Replaces the longest known prefix, again and again. The table is the byte length of a Darts-clone double-array trie
 * over UTF-8, the trie, and the replacements that its leaves point to, each ended by a zero.
 */
function replacer(charsmap: Buffer): (text: string) => string {
  if (charsmap.length === 0) return (text) => text;
  const replacements = charsmap.subarray(4 + charsmap.readUInt32LE());
  const unit = (index: number): number => charsmap.readInt32LE(4 + 4 * index);
  const offset = (bits: number): number => (bits >>> 10) << ((bits & 512) >>> 6);
  return (text) => {
    const bytes = Buffer.from(text);
    const replaced: number[] = [];
    for (let start = 0, end; start < bytes.length; start = end) {
      end = start + 1;
      let leaf: number | undefined;
      for (let place = start, node = offset(unit(0)); place < bytes.length; place++) {
        const bits = unit((node ^= bytes[place]));
        if ((bits & 0x800000ff) !== bytes[place]) break;
        node ^= offset(bits);
        if (bits & 256) [leaf, end] = [unit(node) & 0x7fffffff, place + 1];
      }
      if (leaf === undefined) replaced.push(bytes[start]);
      else replaced.push(...replacements.subarray(leaf, replacements.indexOf(0, leaf)));
    }
    return Buffer.from(replaced).toString();
  };
}

/**
 * GPT-2's byte-level byte-pair encoding of one word (Radford et al. 2019). Loading Transformers.js and merging with it
 * took an eighth of the host's time in a run on a GPU.
 */

const isVisible = (byte: number): boolean => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);

/** The vocabulary writes a byte as its own character, or as one of those from U+0100 up if that cannot be seen. */
function symbolsOfBytes(): string[] {
  let next = 256;
  return Array.from({ length: 256 }, (_, byte) => String.fromCharCode(isVisible(byte) ? byte : next++));
}

/** `merges` are in the order in which they apply, each as two symbols or as one text with a space between them. */
export function bytePairEncoder(merges: readonly (string | readonly string[])[]): (word: string) => string[] {
  const symbolOf = symbolsOfBytes();
  const ranks = new Map<string, number>();
  merges.forEach((merge, rank) => ranks.set(typeof merge === 'string' ? merge : merge.join(' '), rank));
  const rankOf = (left: string, right: string): number => ranks.get(`${left} ${right}`) ?? merges.length;

  return (word) => {
    const symbols = Array.from(Buffer.from(word), (byte) => symbolOf[byte]);
    // Each symbol has the rank of its merge with the one before it.
    const joins = symbols.map((symbol, place) => (place > 0 ? rankOf(symbols[place - 1], symbol) : merges.length));
    for (let best; (best = joins.reduce((a, b) => Math.min(a, b), merges.length)) < merges.length;) {
      let [kept, isAfterMerge] = [0, false];
      for (let place = 0; place < symbols.length; place++, kept++) {
        const isMerged: boolean = joins[place + 1] === best;
        const join = joins[place];
        symbols[kept] = isMerged ? symbols[place] + symbols[++place] : symbols[place];
        joins[kept] = kept > 0 && (isMerged || isAfterMerge) ? rankOf(symbols[kept - 1], symbols[kept]) : join;
        isAfterMerge = isMerged;
      }
      symbols.length = joins.length = kept;
    }
    return symbols;
  };
}

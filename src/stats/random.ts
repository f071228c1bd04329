/** Uniform numbers in [0, 1), the same for a seed on every machine: Doty-Humphrey's small fast counting generator. */
export function seededRandom(seed: number): () => number {
  // In a typed array, since a closure's variables would box most 32-bit values.
  const state = Int32Array.of(0x9e3779b9, seed, Math.floor(seed / 2 ** 32), 1);
  const next = (): number => {
    const result = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
    return (result >>> 0) / 2 ** 32;
  };
  // Neighbouring seeds start out alike.
  for (let round = 0; round < 20; round++) next();
  return next;
}

/** The numbers from 0 to `count` - 1, in a random order. */
export function shuffledIndices(count: number, random: () => number): Int32Array {
  const order = new Int32Array(count);
  for (let next = 0; next < count; next++) {
    const place = Math.floor(random() * (next + 1));
    order[next] = order[place];
    order[place] = next;
  }
  return order;
}

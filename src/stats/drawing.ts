/** The chances of draws without replacement. */

/** That all the drawn items are marked: C(marked, drawn) / C(total, drawn), as a product that cannot overflow. */
export function chanceOfAll(marked: number, total: number, drawn: number): number {
  let chance = 1;
  for (let taken = 0; taken < drawn; taken++) chance *= Math.max(0, marked - taken) / (total - taken);
  return chance;
}

/** That at least so many of them are, which is the one-sided p of Fisher's exact test. */
export function chanceOfAtLeast(least: number, marked: number, total: number, drawn: number): number {
  // By the number of marked items among those drawn so far.
  let chances = [1];
  for (let taken = 0; taken < drawn; taken++) {
    const next = new Array<number>(taken + 2).fill(0);
    chances.forEach((chance, hits) => {
      const hit = (marked - hits) / (total - taken);
      next[hits] += chance * (1 - hit);
      next[hits + 1] += chance * hit;
    });
    chances = next;
  }
  return chances.slice(least).reduce((sum, chance) => sum + chance, 0);
}

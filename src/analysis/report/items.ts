import type { Turn } from '../../hierarchy/levels.js';
import { type PairBy, Pairer } from '../significance/pairing.js';

/**
 * Numbers the turns so that those of different systems that `compare` pairs have the same number. The page can then set
 * any two systems side by side without holding a pairing for every two.
 */
export function itemsOf(systems: readonly (readonly Turn[])[], pairBy: PairBy): Map<Turn, number> {
  const pairer = new Pairer(pairBy);
  const items = new Map<Turn, number>();
  let count = 0;
  systems.forEach((turns, place) => {
    const taken = new Set<number>();
    for (const earlier of systems.slice(0, place)) {
      if (taken.size === turns.length) break;
      const { a, b } = pairer.pair(turns, earlier);
      a.forEach((turn, pair) => {
        const item = items.get(b[pair])!;
        if (items.has(turn) || taken.has(item)) return;
        items.set(turn, item);
        taken.add(item);
      });
    }
    for (const turn of turns) if (!items.has(turn)) items.set(turn, count++);
  });
  return items;
}

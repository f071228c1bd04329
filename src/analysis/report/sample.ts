import type { Dialog, Turn } from '../../hierarchy/levels.js';
import { seededRandom, shuffledIndices } from '../../stats/random.js';

/** What a browser handles with ease. */
const MOST = { turns: 50_000, characters: 100_000_000 };

/** The dialogs to show: all, or of a large run a seeded sample that takes the same items from every system. */
export function dialogsToShow(
  systems: readonly (readonly Turn[])[],
  items: ReadonlyMap<Turn, number>,
  seed: number,
): Set<Dialog> {
  const all = systems.flat();
  const texts = new Set(all.flatMap(({ response, call }) => [response, ...(call.knowledge ?? [])]));
  const characters = [...texts].reduce((sum, { length }) => sum + length, 0);
  const most = Math.min(MOST.turns, (all.length * MOST.characters) / Math.max(1, characters));
  const lots = shuffledIndices(all.length, seededRandom(seed));
  const lotOf = ({ turns }: Dialog): number => lots[items.get(turns[0])!];
  return new Set(
    systems.flatMap((turns) => {
      const dialogs = [...new Set(turns.map(({ dialog }) => dialog))].sort((a, b) => lotOf(a) - lotOf(b));
      return dialogs.slice(0, Math.ceil((dialogs.length * most) / all.length));
    }),
  );
}

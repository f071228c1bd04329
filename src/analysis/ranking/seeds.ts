import { sampleStandardDeviation } from 'simple-statistics';
import type { Turn } from '../../hierarchy/levels.js';
import { unitsOf } from '../../hierarchy/units.js';
import type { Observer } from '../../observer.js';
import { meanOf } from '../../stats/correlation.js';
import { ENOUGH_PAIRED, type PairBy, Pairer } from '../significance/pairing.js';
import type { Entrant, Entry } from './round-robin.js';

/** The turns of each of a system's agents, if there are several and they answer the same items. */
export function seedsOf(turns: readonly Turn[], pairBy: PairBy): (readonly Turn[])[] | undefined {
  const [first, ...others] = Array.from(unitsOf(turns, 'agent'), (unit) => unit.turns);
  if (others.length === 0) return undefined;
  const pairer = new Pairer(pairBy);
  const isLikeFirst = (other: readonly Turn[]): boolean =>
    pairer.pair(first, other).a.length >= ENOUGH_PAIRED * Math.max(first.length, other.length);
  return others.every(isLikeFirst) ? [first, ...others] : undefined;
}

/** Says so where a system's agents are pooled although they are like seeds, or although seeds were asked for. */
export function seedsToScore(
  turns: readonly Turn[],
  { pairBy, findSeeds }: { pairBy: PairBy; findSeeds?: boolean },
  observer: Observer,
): (readonly Turn[])[] | undefined {
  const { name, agents } = turns[0].dialog.agent.system;
  const seeds = seedsOf(turns, pairBy);
  if (seeds && !findSeeds) {
    observer.note(
      `the agents of ${name} answer the same items and are pooled, so its intervals and tests count each item ${seeds.length} times (compare --paper reads them as seeds)`,
    );
  }
  if (!seeds && findSeeds && agents.length > 1)
    observer.note(`the agents of ${name} do not answer the same items, so they are pooled and not read as seeds`);
  return findSeeds ? seeds : undefined;
}

/** Of a system with seeds, only the first seed's turns are kept. */
export function firstSeeds(turns: readonly Turn[], pairBy: PairBy): Turn[] {
  return [...unitsOf(turns, 'system')].flatMap((system) => seedsOf(system.turns, pairBy)?.[0] ?? system.turns);
}

/** Each seed is scored on its own, since Distinct-n would fall if their texts were pooled. */
export function meanOfSeeds(seeds: readonly Entrant[]): Entrant {
  const entries = seeds[0].entries.map((_, place): Entry => {
    const own = seeds.map((seed) => seed.entries[place]);
    const values = own.flatMap(({ value }) => value ?? []);
    const competes = values.length === seeds.length;
    const reasons: Record<string, number> = {};
    for (const [reason, count] of own.flatMap((entry) => Object.entries(entry.undefined ?? {})))
      reasons[reason] = (reasons[reason] ?? 0) + count;
    return {
      value: competes ? meanOf(values) : null,
      sd: competes ? sampleStandardDeviation(values) : undefined,
      defined: competes ? own.reduce((sum, { defined }) => sum + defined, 0) : 0,
      undefined: Object.keys(reasons).length > 0 ? reasons : undefined,
      uncertainty: null,
      competes,
    };
  });
  return { system: seeds[0].system, turns: seeds.flatMap(({ turns }) => turns), entries, seeds };
}

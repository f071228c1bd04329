import { sampleStandardDeviation } from 'simple-statistics';
import type { Turn } from '../../hierarchy/levels.js';
import { unitsOf } from '../../hierarchy/units.js';
import type { Observer } from '../../observer.js';
import { meanOf } from '../../stats/correlation.js';
import { ENOUGH_PAIRED, type PairBy, Pairer } from '../significance/pairing.js';
import type { Entrant, Entry } from './round-robin.js';

/** The turns of each of a system's agents, if there are several and they answer the same items. */
export function seedsOf(turns: readonly Turn[], pairBy: PairBy, observer: Observer): (readonly Turn[])[] | undefined {
  const [first, ...others] = Array.from(unitsOf(turns, 'agent'), (unit) => unit.turns);
  if (others.length === 0) return undefined;
  const pairer = new Pairer(pairBy);
  const isLikeFirst = (other: readonly Turn[]): boolean =>
    pairer.pair(first, other).a.length >= ENOUGH_PAIRED * Math.max(first.length, other.length);
  if (others.every(isLikeFirst)) return [first, ...others];
  observer.note(
    `the agents of ${first[0].dialog.agent.system.name} do not answer the same items, so they are pooled and not read as seeds`,
  );
  return undefined;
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

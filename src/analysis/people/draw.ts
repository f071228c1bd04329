import { InputError } from '../../errors.js';
import type { Turn } from '../../hierarchy/levels.js';
import { groupBy, unitsOf } from '../../hierarchy/units.js';
import { lackOf, materialOf, REMEDIES } from '../../metrics/judge/material.js';
import type { Rubric } from '../../models/judge/rubric.js';
import type { Observer } from '../../observer.js';
import { quoted } from '../../readers/fields/names.js';
import { shuffledIndices } from '../../stats/random.js';
import { seedsOf } from '../ranking/seeds.js';
import { type PairBy, Pairer } from '../significance/pairing.js';

export interface Draw extends Pick<Rubric, 'level' | 'needs'> {
  items: number;
  pairBy: PairBy;
}

/**
 * A random sample of the items that every system answers, each as one turn of each system. Where dialogs are rated, the
 * turn stands for its dialog. The seeds of a system take turns, so that the study speaks of all of them.
 */
export function drawItems(turns: readonly Turn[], draw: Draw, random: () => number, observer: Observer): Turn[][] {
  const { level, items, pairBy } = draw;
  const systems = Array.from(unitsOf(turns, 'system'), (unit) => seedsOf(unit.turns, pairBy) ?? [unit.turns]);
  const [[first]] = systems;
  const pairer = new Pairer(pairBy);
  const answersTo = (own: readonly Turn[]): Map<Turn, Turn> => {
    const { a, b } = own === first ? { a: first, b: first } : pairer.pair(first, own);
    return new Map(a.map((turn, place) => [turn, b[place]]));
  };
  const answers = systems.map((seeds) => seeds.map(answersTo));
  const everyAnswer = answers.flat();
  const shared = first.filter((turn) => everyAnswer.every((own) => own.has(turn)));
  if (shared.length === 0) {
    const names = systems.map(([[turn]]) => turn.dialog.agent.system.name);
    throw new InputError(
      `no item is answered by all of ${quoted(names)} (give the rows an id, use --pair-by order if the files hold the same rows in the same order, or choose with --systems)`,
    );
  }
  if (shared.length < first.length)
    observer.note(
      `Only ${shared.length} of ${first.length} turns are answered by every system, so the study draws from those.`,
    );

  const units =
    level === 'turn' ? shared : Array.from(groupBy(shared, ({ dialog }) => dialog).values(), ([turn]) => turn);
  const drawn: Turn[][] = [];
  const lacks: Rubric['needs'][number][] = [];
  // Each system may group the turns into dialogs differently, and none of its dialogs is rated twice.
  const taken = new Set<object>();
  const ratedOf = (turn: Turn): object => (level === 'turn' ? turn : turn.dialog);
  for (const place of shuffledIndices(units.length, random)) {
    if (drawn.length === items) break;
    const item = answers.map((seeds) => seeds[drawn.length % seeds.length].get(units[place])!);
    const [lack] = item.flatMap((turn) => lackOf(materialOf(turn, draw), draw) ?? []);
    if (lack) lacks.push(lack);
    else if (!item.some((turn) => taken.has(ratedOf(turn)))) {
      for (const turn of item) taken.add(ratedOf(turn));
      drawn.push(item);
    }
  }
  if (drawn.length === 0)
    throw new InputError(`a rubric needs ${lacks[0]}, which no item has for every system (${REMEDIES[lacks[0]]})`);
  if (lacks.length > 0)
    observer.note(
      `Items without ${[...new Set(lacks)].join(' or ')}, which a rubric needs, were passed over: ${lacks.length}.`,
    );
  if (drawn.length < items) observer.note(`The study has all ${drawn.length} items that it can use, and not ${items}.`);
  return drawn;
}

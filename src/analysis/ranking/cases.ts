import { contextOf, type Turn } from '../../hierarchy/levels.js';
import type { Said } from '../../hierarchy/rows.js';
import { groupBy } from '../../hierarchy/units.js';
import type { Observer } from '../../observer.js';
import { turnValue } from '../../scoring/pool.js';
import type { Run } from '../../scoring/run.js';
import { groupsOf } from '../groups.js';
import { ENOUGH_PAIRED, Pairer } from '../significance/pairing.js';
import type { Leaderboard, LeaderboardOptions } from './leaderboard.js';
import { firstSeeds } from './seeds.js';

/** One item, as two systems answered it. */
export interface Case {
  group?: string;
  /** The turn's `id`, or its dialog and number. */
  id: string;
  metric: string;
  /** The score of a minus that of b. */
  delta: number;
  context: Said[];
  references: readonly string[];
  a: Answer;
  b: Answer;
}

interface Answer {
  system: string;
  response: string;
  score: number;
}

/**
 * In each group, the turns on which two systems differ most in the primary metric, whichever is ahead. They are the
 * first two of the leaderboard, or the first and the one that it is tested against.
 */
export function casesOf(
  run: Run,
  board: Leaderboard,
  { count, by, pairBy, isMissing, findSeeds }: LeaderboardOptions & { count: number },
  observer: Observer,
): Case[] {
  const scored = run.metrics.find(({ id }) => id === board.primary)!;
  const answerOf = (turn: Turn): Answer | undefined => {
    const score = isMissing?.(turn) ? null : turnValue(scored, turn);
    return score === null ? undefined : { system: turn.dialog.agent.system.name, response: turn.response, score };
  };
  return groupsOf(run.corpus.turns, by).flatMap(({ group, turns }) => {
    const bySystem = groupBy(findSeeds ? firstSeeds(turns, pairBy) : turns, ({ dialog }) => dialog.agent.system.name);
    const listed = board.rows.filter((row) => row.group === group && row.system !== board.against);
    const [first, second] = new Set(listed.map(({ system }) => system));
    const [ofA, ofB] = [first, board.against ?? second].map((system) => bySystem.get(system) ?? []);
    const pairing = new Pairer(pairBy).pair(ofA, ofB);
    const measured = pairing.a.flatMap((turn, place) => {
      const [a, b] = [answerOf(turn), answerOf(pairing.b[place])];
      return a && b ? [{ turn, a, b, delta: a.score - b.score }] : [];
    });
    const differing = measured.filter(({ delta }) => delta !== 0);
    const where = group === undefined ? '' : ` in the group ${group}`;
    const most = Math.max(ofA.length, ofB.length);
    if (differing.length === 0) {
      const reasons = [
        [ofA.length === 0 || ofB.length === 0, 'they need two systems'],
        [pairing.a.length === 0, 'no turns can be paired (give rows an id, or use --pair-by order)'],
        [measured.length === 0, `${scored.id} has no value for single turns (choose a metric with --primary)`],
        [true, `no turn differs in ${scored.id}`],
      ] as const;
      observer.note(`There are no cases${where}, since ${reasons.find(([holds]) => holds)?.[1]}.`);
    } else if (pairing.a.length < ENOUGH_PAIRED * most) {
      observer.note(
        `The cases${where} are chosen from only ${pairing.a.length} of ${most} turns, since the others cannot be paired.`,
      );
    }
    differing.sort((one, other) => Math.abs(other.delta) - Math.abs(one.delta));
    return differing.slice(0, count).map(({ turn, a, b, delta }) => ({
      group,
      id: turn.id ?? `${turn.dialog.name}, turn ${turn.number}`,
      metric: scored.id,
      delta,
      context: contextOf(turn).map(({ speaker, text }) => ({ speaker, text })),
      references: turn.references,
      a,
      b,
    }));
  });
}

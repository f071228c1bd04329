import type { Vote } from '../../hierarchy/judgments.js';
import { groupBy } from '../../hierarchy/units.js';
import type { Observer } from '../../observer.js';
import { quoted } from '../../readers/fields/names.js';
import { strengthsOf } from '../../stats/bradley-terry.js';
import type { Bounds } from '../../stats/correlation-tests.js';
import { signTestP } from '../../stats/distributions.js';
import { holm } from '../../stats/holm.js';
import { seededRandom } from '../../stats/random.js';

/** The votes between two systems, counted for `a`. */
export interface WinsRow {
  dimension: string;
  a: string;
  b: string;
  wins: number;
  ties: number;
  losses: number;
  /** The items behind the votes, and those on which `a` got more votes than `b`, or fewer. */
  items: number;
  items_won: number;
  items_lost: number;
  /** Two-sided, from a sign test over the items. */
  p: number;
  /** Holm's, over the pairs of this dimension. */
  p_adjusted: number;
}

export interface StrengthRow {
  dimension: string;
  system: string;
  /** Bradley-Terry log-odds, with a mean of 0 over the systems. */
  strength: number | null;
  ci: Bounds | null;
  votes: number;
  reason?: 'not_connected';
}

/** For the votes of one dimension, each system's strength from the highest down, and the wins of each pair. */
export function winsOf(
  votes: readonly Vote[],
  seed: number,
  observer: Observer,
): { rows: StrengthRow[]; pairs: WinsRow[] } {
  const rows = strengthRows(votes, seed);
  const unplaced = rows.filter(({ reason }) => reason).map(({ system }) => system);
  if (unplaced.length > 0) {
    observer.note(
      `${votes[0].dimension}: no strength can be given for ${quoted(unplaced)}, since that needs a chain of wins or ties to every other system, and back. The wins still count in the pairs.`,
    );
  }
  const places = new Map(rows.map(({ system }, place) => [system, place]));
  const placesOf = ({ a, b }: { a: string; b: string }): number[] => [places.get(a)!, places.get(b)!];
  const byPair = groupBy(votes, (vote) => Math.min(...placesOf(vote)) * places.size + Math.max(...placesOf(vote)));
  const pairs = [...byPair]
    .sort(([one], [other]) => one - other)
    .map(([, own]) => {
      // A system that the user always put on one side stays there. Otherwise the stronger is `a`.
      const isFixed = own.every(({ a }) => a === own[0].a);
      const [a, b] = isFixed
        ? [own[0].a, own[0].b]
        : [own[0].a, own[0].b].sort((x, y) => places.get(x)! - places.get(y)!);
      return countWins(own, a, b);
    });
  const adjusted = holm(pairs.map(({ p }) => p));
  return { rows, pairs: pairs.map((pair, place) => ({ ...pair, p_adjusted: adjusted[place]! })) };
}

function strengthRows(votes: readonly Vote[], seed: number): StrengthRow[] {
  const tallies = new Map<string, { player: number; votes: number; points: number }>();
  function enter(system: string, points: number): number {
    if (!tallies.has(system)) tallies.set(system, { player: tallies.size, votes: 0, points: 0 });
    const tally = tallies.get(system)!;
    tally.votes++;
    tally.points += points;
    return tally.player;
  }
  const items = Array.from(groupBy(votes, ({ item }) => item).values(), (own) =>
    own.map(({ a, b, score }) => ({ a: enter(a, score), b: enter(b, 1 - score), score })),
  );
  const strengths = strengthsOf(items, seededRandom(seed));
  const shareWon = (system: string): number => tallies.get(system)!.points / tallies.get(system)!.votes;
  // A system without a strength goes first if it won most of its votes, and otherwise last.
  const merit = ({ strength, system }: StrengthRow): number => strength ?? 1e9 * (shareWon(system) - 0.5);
  return Array.from(tallies, ([system, { player, votes: count }]): StrengthRow => {
    const found = strengths.get(player) ?? { strength: null, ci: null, reason: 'not_connected' as const };
    return { dimension: votes[0].dimension, system, ...found, votes: count };
  }).sort((one, other) => merit(other) - merit(one));
}

function countWins(votes: readonly Vote[], a: string, b: string): Omit<WinsRow, 'p_adjusted'> {
  const leadOf = (vote: Vote): number => (2 * vote.score - 1) * (vote.a === a ? 1 : -1);
  const countOf = (leads: readonly number[], sign: number): number => leads.filter((lead) => sign * lead > 0).length;
  const ofVotes = votes.map(leadOf);
  const ofItems = Array.from(groupBy(votes, ({ item }) => item).values(), (own) =>
    own.reduce((sum, vote) => sum + leadOf(vote), 0),
  );
  const [wins, losses, won, lost] = [
    countOf(ofVotes, 1),
    countOf(ofVotes, -1),
    countOf(ofItems, 1),
    countOf(ofItems, -1),
  ];
  return {
    ...{ dimension: votes[0].dimension, a, b, wins, ties: votes.length - wins - losses, losses },
    ...{ items: ofItems.length, items_won: won, items_lost: lost, p: signTestP(won, lost) },
  };
}

/** The model of Bradley and Terry (1952): the log-odds that one player beats another is the difference of their strengths. */
import type { Bounds } from './correlation-tests.js';
import { meanOf } from './correlation.js';
import { tQuantile } from './distributions.js';

const RESAMPLES = 1000;
const MOST_STEPS = 200;
/** Newton's method squares its error, so after a step this small, the strengths are right to about twelve digits. */
const LAST_STEP = 1e-6;

/** One comparison. The players are numbered from 0. */
export interface Game {
  a: number;
  b: number;
  /** 1 if `a` won, 0 if `b` won, and one half for a tie. */
  score: number;
}

export interface Strength {
  strength: number;
  ci: Bounds | null;
}

/**
 * By player, the strengths of greatest likelihood, with a mean of 0. They are finite only among players who can each be
 * reached from every other by wins and ties, so only the largest such group has them.
 *
 * The 95% interval takes its standard error from giving the items random weights (Rubin 1981). Drawing items instead
 * would at times leave a player without a loss, and so without a strength.
 */
export function strengthsOf(items: readonly (readonly Game[])[], random: () => number): Map<number, Strength> {
  const players = largestConnectedGroup(items.flat());
  const size = players.length;
  if (size < 2) return new Map();
  const places = new Map(players.map((player, place) => [player, place]));
  const kept = items
    .map((games) => games.filter(({ a, b }) => places.has(a) && places.has(b)))
    .filter((games) => games.length > 0)
    .map((games) => games.map(({ a, b, score }) => ({ a: places.get(a)!, b: places.get(b)!, score })));

  const winsUnder = tallyOf(kept, size);
  const strengths = fit(
    winsUnder(() => 1),
    new Float64Array(size),
  );
  const squares = new Float64Array(size);
  for (let resample = 0; resample < RESAMPLES; resample++) {
    const wins = winsUnder(() => -Math.log(1 - random()));
    fit(wins, strengths).forEach((strength, place) => (squares[place] += (strength - strengths[place]) ** 2));
  }

  const itemCounts = new Int32Array(size);
  for (const games of kept) for (const place of new Set(games.flatMap(({ a, b }) => [a, b]))) itemCounts[place]++;
  return new Map(
    players.map((player, place): [number, Strength] => {
      const [strength, count, error] = [strengths[place], itemCounts[place], Math.sqrt(squares[place] / RESAMPLES)];
      if (count < 2 || error < LAST_STEP) return [player, { strength, ci: null }];
      const margin = tQuantile(0.975, count - 1) * error;
      return [player, { strength, ci: [strength - margin, strength + margin] }];
    }),
  );
}

/** Gives the function that adds up the wins of each player over each other, row after row, with a weight for each item. */
function tallyOf(items: readonly (readonly Game[])[], size: number): (weightOfItem: () => number) => Float64Array {
  const games = items.flat();
  const cells = Int32Array.from(games.flatMap(({ a, b }) => [a * size + b, b * size + a]));
  const scores = Float64Array.from(games, ({ score }) => score);
  const lengths = Int32Array.from(items, ({ length }) => length);
  return (weightOfItem) => {
    const wins = new Float64Array(size * size);
    for (let item = 0, game = 0; item < lengths.length; item++) {
      const weight = weightOfItem();
      for (const end = game + lengths[item]; game < end; game++) {
        wins[cells[2 * game]] += weight * scores[game];
        wins[cells[2 * game + 1]] += weight * (1 - scores[game]);
      }
    }
    return wins;
  };
}

/** The largest strongly connected part of the graph in which an arrow leads from a player to those that it beat or tied. */
function largestConnectedGroup(games: readonly Game[]): number[] {
  const size = 1 + games.reduce((most, { a, b }) => Math.max(most, a, b), -1);
  const [beat, lostTo] = [0, 1].map(() => Array.from({ length: size }, () => new Set<number>()));
  const link = (winner: number, loser: number): void => {
    beat[winner].add(loser);
    lostTo[loser].add(winner);
  };
  for (const { a, b, score } of games) {
    if (score > 0) link(a, b);
    if (score < 1) link(b, a);
  }
  const reachedFrom = (start: number, arrows: Set<number>[]): Set<number> => {
    const reached = new Set([start]);
    for (const player of reached) for (const next of arrows[player]) reached.add(next);
    return reached;
  };
  let largest: number[] = [];
  const open = new Set(beat.keys());
  for (const start of open) {
    const above = reachedFrom(start, lostTo);
    const group = [...reachedFrom(start, beat)].filter((player) => above.has(player));
    for (const player of group) open.delete(player);
    if (group.length > largest.length) largest = group;
  }
  return largest;
}

/** Newton's method on the log-likelihood. A step moves no strength by more than 1, so that it cannot overshoot far. */
function fit(wins: Float64Array, start: Float64Array): Float64Array {
  const size = start.length;
  let strengths = start;
  for (let round = 0, longest = Infinity; longest > LAST_STEP; round++) {
    if (round === MOST_STEPS) throw new Error('the Bradley-Terry strengths do not converge');
    const odds = strengths.map(Math.exp);
    const gradient = new Float64Array(size);
    // Only differences of strengths matter. A constant in every cell makes the curvature invertible, and keeps their sum.
    const curvature = new Float64Array(size * size).fill(1 / size);
    for (let a = 0; a < size; a++) {
      for (let b = 0; b < a; b++) {
        const [games, chance] = [wins[a * size + b] + wins[b * size + a], odds[a] / (odds[a] + odds[b])];
        const [surplus, variance] = [wins[a * size + b] - games * chance, games * chance * (1 - chance)];
        gradient[a] += surplus;
        gradient[b] -= surplus;
        curvature[a * size + a] += variance;
        curvature[b * size + b] += variance;
        curvature[a * size + b] -= variance;
      }
    }
    const step = solveByCholesky(curvature, gradient);
    longest = Math.max(...step.map(Math.abs));
    strengths = strengths.map((strength, place) => strength + step[place] / Math.max(1, longest));
  }
  const mean = meanOf(strengths);
  return strengths.map((strength) => strength - mean);
}

/** Solves a positive definite system, of whose matrix only the lower triangle is read. It overwrites both arguments. */
function solveByCholesky(matrix: Float64Array, vector: Float64Array): Float64Array {
  const size = vector.length;
  for (let row = 0; row < size; row++) {
    for (let column = 0; column <= row; column++) {
      let rest = matrix[row * size + column];
      for (let k = 0; k < column; k++) rest -= matrix[row * size + k] * matrix[column * size + k];
      matrix[row * size + column] = column === row ? Math.sqrt(rest) : rest / matrix[column * size + column];
    }
    for (let k = 0; k < row; k++) vector[row] -= matrix[row * size + k] * vector[k];
    vector[row] /= matrix[row * size + row];
  }
  for (let row = size - 1; row >= 0; row--) {
    for (let k = row + 1; k < size; k++) vector[row] -= matrix[k * size + row] * vector[k];
    vector[row] /= matrix[row * size + row];
  }
  return vector;
}

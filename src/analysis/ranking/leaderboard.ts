import { InputError } from '../../errors.js';
import type { Corpus, Turn } from '../../hierarchy/levels.js';
import { groupBy, unitsOf } from '../../hierarchy/units.js';
import type { Direction, Reason } from '../../metrics/metric.js';
import { type Observer, UNOBSERVED } from '../../observer.js';
import { quoted } from '../../readers/fields/names.js';
import { dialogsBehind, pool } from '../../scoring/pool.js';
import type { Run, ScoredMetric } from '../../scoring/run.js';
import { groupsOf } from '../groups.js';
import type { Provenance } from '../provenance.js';
import { uncertaintyOf, withheldNotes } from '../significance/intervals.js';
import { type PairBy } from '../significance/pairing.js';
import type { Case } from './cases.js';
import { type Withheld, withheldIn } from './fairness.js';
import { idsOf, signOf } from './metrics.js';
import { type Entrant, type Entry, isSignificant, type PairRow, testPairs } from './round-robin.js';
import { meanOfSeeds, seedsToScore } from './seeds.js';
import type { Submission } from '../../scoring/submissions/gather.js';

export interface LeaderboardOptions {
  /** The metric that orders the systems: by default the first that has a direction. */
  primary?: string;
  by?: string;
  pairBy: PairBy;
  seed: number;
  /** The one system that the others are tested against. There are no ranks then. */
  against?: string;
  /** The order of the systems, in place of that of the primary metric. */
  systems?: readonly string[];
  /** Reads a system's agents as runs with different seeds, where they answer the same items. */
  findSeeds?: boolean;
  /** In a shared task, whether a turn is a blank that stands for a row that was not submitted. */
  isMissing?: (turn: Turn) => boolean;
}

export interface LeaderboardRow {
  system: string;
  group?: string;
  metric: string;
  score: number | null;
  ci: [number, number] | null;
  /** 1 plus the number of significantly better systems, and never better than the rank of a better score. */
  rank: number | null;
  turns: number;
  /** Where the metric is about whole dialogs, those that the score rests on. */
  dialogs?: number;
  /** Where the score is the mean of several seeds: their number, and the standard deviation of their scores. */
  seeds?: number;
  sd?: number;
  /** Set where a submission's score is neither tested nor ranked, as it rests on other rows than its rivals' scores. */
  withheld?: true;
  /** In a shared task, the rows that were not submitted. */
  missing?: number;
  undefined?: Record<Reason, number>;
}

export interface Leaderboard {
  primary: string;
  directions: Record<string, Direction>;
  /** The system that all the tests are against, as their `b`. */
  against?: string;
  /** Within a group, systems are in the order that was asked for, or else in that of the primary metric. */
  rows: LeaderboardRow[];
  pairs: PairRow[];
}

export interface CompareResult extends Leaderboard, Provenance {
  schema: 1;
  /** Under `references`: how each file joined the gold file, or why it could not be used. */
  submissions?: Submission[];
  cases?: Case[];
  /** Under `paper`: what decides how the table is shown. */
  paper?: { preset?: string; intervals: boolean };
}

/** Scores with intervals, a test for each pair of systems, and the ranks that follow from those tests. */
export async function leaderboard(run: Run, options: LeaderboardOptions, observer: Observer): Promise<Leaderboard> {
  const { metrics } = run;
  const { pairBy, seed, isMissing, against, systems } = options;
  const primary = primaryOf(metrics, options.primary);
  checkNamed('--against', against === undefined ? [] : [against], run.corpus);

  const boards: Pick<Leaderboard, 'rows' | 'pairs'>[] = [];
  const groups = groupsOf(run.corpus.turns, options.by);
  const withheld = isMissing && withheldIn(groups, metrics, { isMissing, by: options.by }, observer);
  for (const [at, { group, turns }] of groups.entries()) {
    for (const note of withheldNotes(metrics, [...unitsOf(turns, 'system')])) observer.note(note);
    const entrants = enter(metrics, turns, options, withheld?.[at], observer);
    entrants.sort(byMerit(metrics[primary], primary));
    if (systems) entrants.sort((a, b) => placeAmong(systems, a) - placeAmong(systems, b));
    if (against !== undefined && !entrants.some(({ system }) => system === against))
      observer.note(`${against} has no turns in the group ${group}, so nothing is tested there`);
    const pairs = await testPairs(metrics, entrants, { group, pairBy, seed, against }, observer);
    const ranks = metrics.map((scored, place) => ranksOf(entrants, place, pairs[place], signOf(scored)));
    const rows = entrants.flatMap(({ system, turns, entries, seeds }) =>
      entries.map((entry, place): LeaderboardRow => ({
        system,
        group,
        metric: metrics[place].id,
        score: entry.value,
        ci: entry.uncertainty?.interval ?? null,
        rank: against === undefined && signOf(metrics[place]) !== 0 ? (ranks[place].get(system) ?? null) : null,
        turns: turns.length,
        dialogs: dialogsBehind(metrics[place], turns),
        seeds: seeds?.length,
        sd: entry.sd,
        withheld: (entry.value !== null && !entry.competes) || undefined,
        missing: isMissing && turns.filter(isMissing).length,
        undefined: entry.undefined,
      })),
    );
    boards.push({ rows, pairs: pairs.flat() });
  }
  return {
    primary: metrics[primary].id,
    directions: Object.fromEntries(metrics.map(({ id, metric, options }) => [id, metric.direction(options)])),
    against,
    rows: boards.flatMap(({ rows }) => rows),
    pairs: boards.flatMap(({ pairs }) => pairs),
  };
}

/** The names of a run's systems, from the best in the primary metric to the worst. */
export function standingsOf(run: Run, options: LeaderboardOptions): string[] {
  const scored = run.metrics[primaryOf(run.metrics, options.primary)];
  if (signOf(scored) === 0)
    throw new InputError(`${scored.id} has no direction, so no entry is the best: choose a metric with --primary`);
  const { isMissing } = options;
  const withheld = isMissing && withheldIn([run.corpus], [scored], { isMissing }, UNOBSERVED);
  return enter([scored], run.corpus.turns, options, withheld?.[0], UNOBSERVED)
    .sort(byMerit(scored, 0))
    .map(({ system }) => system);
}

export function checkNamed(flag: string, wanted: readonly string[], { systems }: Corpus): void {
  const names = systems.map(({ name }) => name);
  const unknown = wanted.filter((name) => !names.includes(name));
  if (unknown.length > 0)
    throw new InputError(`${flag} names ${quoted(unknown)}, but the systems to compare are ${quoted(names)}`);
}

/** Those without a rank go last. A metric with no direction is shown from high to low. */
function byMerit(scored: ScoredMetric, place: number): (a: Entrant, b: Entrant) => number {
  const merit = ({ entries }: Entrant): number => (signOf(scored) || 1) * (entries[place].value ?? 0);
  return (a, b) => +b.entries[place].competes - +a.entries[place].competes || merit(b) - merit(a);
}

/** A system that several saved runs have is named `RUN/SYSTEM` once they are joined. */
function placeAmong(names: readonly string[], { system }: Entrant): number {
  return names.includes(system) ? names.indexOf(system) : names.findIndex((name) => system.endsWith(`/${name}`));
}

function primaryOf(metrics: readonly ScoredMetric[], chosen: string | undefined): number {
  if (metrics.length === 0) throw new InputError('there is no metric to compare by: name one with --metrics');
  const place = metrics.findIndex((scored) => (chosen === undefined ? signOf(scored) !== 0 : scored.id === chosen));
  if (place >= 0 || chosen === undefined) return Math.max(0, place);
  throw new InputError(`--primary ${chosen} is not among the metrics: ${idsOf(metrics)}`);
}

function enter(
  metrics: readonly ScoredMetric[],
  all: readonly Turn[],
  { seed, pairBy, findSeeds }: LeaderboardOptions,
  withheld: Withheld | undefined,
  observer: Observer,
): Entrant[] {
  return Array.from(unitsOf(all, 'system'), ({ key: { system }, turns }) => {
    const entrantOf = (own: readonly Turn[]): Entrant => ({
      system,
      turns: own,
      entries: metrics.map((scored): Entry => {
        const pooled = pool(scored, own);
        const competes = pooled.value !== null && !withheld?.get(system)?.includes(scored);
        return { ...pooled, competes, uncertainty: uncertaintyOf(scored, own, seed) };
      }),
    });
    const seeds = seedsToScore(turns, { pairBy, findSeeds }, observer);
    return seeds ? meanOfSeeds(seeds.map(entrantOf)) : entrantOf(turns);
  });
}

/**
 * The ranks of the systems that compete in a metric. A system whose scores vary more is beaten by fewer others, so it
 * takes the rank of any system above it that is beaten by more.
 */
function ranksOf(
  entrants: readonly Entrant[],
  place: number,
  pairs: readonly PairRow[],
  sign: number,
): Map<string, number> {
  const defeats = groupBy(pairs.filter(isSignificant), ({ a, b, delta }) => (sign * delta > 0 ? b : a));
  const ranked = entrants
    .filter(({ entries }) => entries[place].competes)
    .map(({ system, entries }) => ({
      system,
      merit: sign * entries[place].value!,
      rank: 1 + (defeats.get(system)?.length ?? 0),
    }));
  return new Map(
    ranked.map(({ system, merit }) => [
      system,
      Math.max(...ranked.filter((other) => other.merit >= merit).map(({ rank }) => rank)),
    ]),
  );
}

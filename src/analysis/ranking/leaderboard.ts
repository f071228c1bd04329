import { InputError } from '../../errors.js';
import { type Corpus, isBlank, type Turn } from '../../hierarchy/levels.js';
import { groupBy, unitsOf } from '../../hierarchy/units.js';
import type { Direction, Reason } from '../../metrics/metric.js';
import { type Observer, UNOBSERVED } from '../../observer.js';
import { quoted } from '../../readers/fields/names.js';
import { pool } from '../../scoring/pool.js';
import type { Run, ScoredMetric } from '../../scoring/run.js';
import { type Group, groupsOf } from '../groups.js';
import type { Provenance } from '../provenance.js';
import { uncertaintyOf, withheldNotes } from '../significance/intervals.js';
import { type PairBy } from '../significance/pairing.js';
import type { Case } from './cases.js';
import { type Entrant, type Entry, isSignificant, type PairRow, testPairs } from './round-robin.js';
import { meanOfSeeds, seedsToScore } from './seeds.js';
import type { Submission } from './submissions.js';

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
  /** 1 plus the number of significantly better systems. */
  rank: number | null;
  turns: number;
  /** Where the score is the mean of several seeds: their number, and the standard deviation of their scores. */
  seeds?: number;
  sd?: number;
  /** Set where an incomplete submission has a score that is neither tested nor ranked. */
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

export const SIGNS = { higher: 1, lower: -1, none: 0 };
const signOf = ({ metric, options }: ScoredMetric): number => SIGNS[metric.direction(options)];
const idsOf = (metrics: readonly ScoredMetric[]): string => metrics.map(({ id }) => id).join(', ');

/** Scores with intervals, a test for each pair of systems, and the ranks that follow from those tests. */
export async function leaderboard(run: Run, options: LeaderboardOptions, observer: Observer): Promise<Leaderboard> {
  const { metrics } = run;
  const { pairBy, seed, isMissing, against, systems } = options;
  const primary = primaryOf(metrics, options.primary);
  checkNamed('--against', against === undefined ? [] : [against], run.corpus);

  const boards: Pick<Leaderboard, 'rows' | 'pairs'>[] = [];
  const groups = groupsOf(run.corpus.turns, options.by);
  const unplaced = isMissing && unplacedIn(groups, isMissing);
  for (const { group, turns } of groups) {
    for (const note of withheldNotes(metrics, [...unitsOf(turns, 'system')])) observer.note(note);
    const entrants = enter(metrics, turns, options, observer, unplaced);
    entrants.sort(byMerit(metrics[primary], primary));
    if (systems) entrants.sort((a, b) => placeAmong(systems, a) - placeAmong(systems, b));
    if (against !== undefined && !entrants.some(({ system }) => system === against))
      observer.note(`${against} has no turns in the group ${group}, so nothing is tested there`);
    const pairs = await testPairs(metrics, entrants, { group, pairBy, seed, against }, observer);
    const ranks = metrics.map((scored, place) => ranksOf(pairs[place], signOf(scored)));
    const rows = entrants.flatMap(({ system, turns, entries, seeds }) =>
      entries.map((entry, place): LeaderboardRow => ({
        system,
        group,
        metric: metrics[place].id,
        score: entry.value,
        ci: entry.uncertainty?.interval ?? null,
        rank:
          against === undefined && entry.competes && signOf(metrics[place]) !== 0
            ? (ranks[place].get(system) ?? 1)
            : null,
        turns: turns.length,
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
  return enter([scored], run.corpus.turns, options, UNOBSERVED)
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

/** `unplaced` are the systems that lack rows whose group is not known. */
function enter(
  metrics: readonly ScoredMetric[],
  all: readonly Turn[],
  { seed, pairBy, isMissing, findSeeds, by }: LeaderboardOptions,
  observer: Observer,
  unplaced: ReadonlySet<string> = new Set(),
): Entrant[] {
  const whereGapsPay = metricsToGame(metrics, all, (turn) => isMissing?.(turn) === true);
  const whereBlanksPay = metricsToGame(metrics, all, (turn) => isMissing?.(turn) === false && isBlank(turn));
  return Array.from(unitsOf(all, 'system'), ({ key: { system }, turns }) => {
    const unranked = unplaced.has(system) ? metrics : whereGapsPay(turns);
    if (unplaced.has(system))
      observer.note(
        `${system} is incomplete, and gets no rank, since its missing rows have no group: add ${by} to the references`,
      );
    else if (unranked.length > 0)
      observer.note(
        `${system} is incomplete, and gets no rank in ${idsOf(unranked)}, where leaving out rows could pay`,
      );
    const doubtful = whereBlanksPay(turns).filter((scored) => !unranked.includes(scored));
    if (doubtful.length > 0)
      observer.note(`${system} submitted blank responses, which could raise its rank in ${idsOf(doubtful)}`);
    const entrantOf = (own: readonly Turn[]): Entrant => ({
      system,
      turns: own,
      entries: metrics.map((scored): Entry => {
        const pooled = pool(scored, own);
        const competes = pooled.value !== null && !unranked.includes(scored);
        return { ...pooled, competes, uncertainty: uncertaintyOf(scored, own, seed) };
      }),
    });
    const seeds = seedsToScore(turns, { pairBy, findSeeds }, observer);
    return seeds ? meanOfSeeds(seeds.map(entrantOf)) : entrantOf(turns);
  });
}

/**
 * The systems that lack a row which another system has in another group. That happens where the groups come from the
 * submissions' own metadata, and lets the blanks out of the group in which they would count.
 */
function unplacedIn(groups: readonly Group[], isMissing: (turn: Turn) => boolean): Set<string> {
  const idsOfGroups = groups.flatMap(({ turns }) => [...new Set(turns.map(({ id }) => id))]);
  const groupsOfId = groupBy(idsOfGroups, (id) => id);
  const strays = groups.flatMap(({ turns }) =>
    turns.filter((turn) => isMissing(turn) && groupsOfId.get(turn.id)!.length > 1),
  );
  return new Set(strays.map(({ dialog }) => dialog.agent.system.name));
}

/** Gives, for one system's turns among `all`, the metrics in which it could gain by those that it left blank. */
function metricsToGame(
  metrics: readonly ScoredMetric[],
  all: readonly Turn[],
  isLeftBlank: (turn: Turn) => boolean,
): (turns: readonly Turn[]) => ScoredMetric[] {
  const blanks = all.filter(isLeftBlank);
  const gameable = metrics.filter((scored) => signOf(scored) !== 0 && !blankIsWorst(scored, blanks, all));
  return (turns) => {
    const answered = turns.filter((turn) => !isLeftBlank(turn));
    if (answered.length === turns.length) return [];
    return metrics.filter((scored) => gameable.includes(scored) || blanksCostTooLittle(scored, turns, answered));
  };
}

/** True if blanks lower the score by less than they would lower a mean, as in corpus BLEU where replies are too long. */
function blanksCostTooLittle(scored: ScoredMetric, turns: readonly Turn[], submitted: readonly Turn[]): boolean {
  const given = new Set(submitted);
  const [whole, own, blanks] = [turns, submitted, turns.filter((turn) => !given.has(turn))].map((part) =>
    pool(scored, part),
  );
  if (whole.value === null || own.value === null || blanks.value === null) return false;
  const mean = (own.value * own.defined + blanks.value * blanks.defined) / whole.defined;
  return signOf(scored) * (whole.value - mean) > 1e-9 * Math.abs(mean);
}

/** True if the blanks lie at the bad end of the metric's range, or else of all the responses that anyone gave. */
function blankIsWorst(scored: ScoredMetric, blanks: readonly Turn[], all: readonly Turn[]): boolean {
  const sign = signOf(scored);
  const merit = (turn: Turn): number => sign * (pool(scored, [turn], true).value ?? sign * Infinity);
  const best = blanks.reduce((highest, turn) => Math.max(highest, merit(turn)), -Infinity);
  const floor = Math.min(...scored.metric.range(scored.options).map((bound) => sign * bound));
  if (best <= floor) return true;
  return all.every((turn) => merit(turn) >= best) && all.some((turn) => merit(turn) > best && merit(turn) < Infinity);
}

/** The ranks of the systems that some other beats. */
function ranksOf(pairs: readonly PairRow[], sign: number): Map<string, number> {
  const ranks = new Map<string, number>();
  for (const { a, b, delta } of pairs.filter(isSignificant)) {
    const beaten = sign * delta > 0 ? b : a;
    ranks.set(beaten, (ranks.get(beaten) ?? 1) + 1);
  }
  return ranks;
}

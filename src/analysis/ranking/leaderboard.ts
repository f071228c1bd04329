import { InputError } from '../../errors.js';
import type { Turn } from '../../hierarchy/levels.js';
import { unitsOf } from '../../hierarchy/units.js';
import type { Direction, Reason } from '../../metrics/metric.js';
import { type Observer } from '../../observer.js';
import { pool } from '../../scoring/pool.js';
import type { Run, ScoredMetric } from '../../scoring/run.js';
import { SIGNIFICANCE } from '../../stats/holm.js';
import { groupsOf } from '../groups.js';
import type { Provenance } from '../provenance.js';
import { uncertaintyOf, withheldNotes } from '../significance/intervals.js';
import { type PairBy } from '../significance/pairing.js';
import { type Entrant, type Entry, type PairRow, testPairs } from './round-robin.js';
import type { Submission } from './submissions.js';

export interface LeaderboardOptions {
  /** The metric that orders the systems: by default the first that has a direction. */
  primary?: string;
  by?: string;
  pairBy: PairBy;
  seed: number;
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
  /** In a shared task, the rows that were not submitted. */
  missing?: number;
  undefined?: Record<Reason, number>;
}

export interface Leaderboard {
  primary: string;
  directions: Record<string, Direction>;
  /** Within a group, systems are in the order of the primary metric. */
  rows: LeaderboardRow[];
  pairs: PairRow[];
}

export interface CompareResult extends Leaderboard, Provenance {
  schema: 1;
  /** Under `references`: how each file joined the gold file, or why it could not be used. */
  submissions?: Submission[];
}

const SIGNS = { higher: 1, lower: -1, none: 0 };
const signOf = ({ metric, options }: ScoredMetric): number => SIGNS[metric.direction(options)];

/** Scores with intervals, a test for each pair of systems, and the ranks that follow from those tests. */
export async function leaderboard(run: Run, options: LeaderboardOptions, observer: Observer): Promise<Leaderboard> {
  const { metrics } = run;
  const { pairBy, seed, isMissing } = options;
  const primary = primaryOf(metrics, options.primary);

  const boards: Pick<Leaderboard, 'rows' | 'pairs'>[] = [];
  for (const { group, turns } of groupsOf(run.corpus.turns, options.by)) {
    for (const note of withheldNotes(metrics, [...unitsOf(turns, 'system')])) observer.note(note);
    const entrants = enter(metrics, turns, options, observer);
    // Those without a rank go last; a metric with no direction is shown from high to low.
    const merit = ({ entries }: Entrant): number => (signOf(metrics[primary]) || 1) * (entries[primary].value ?? 0);
    entrants.sort((a, b) => +b.entries[primary].competes - +a.entries[primary].competes || merit(b) - merit(a));
    const pairs = await testPairs(metrics, entrants, { group, pairBy, seed }, observer);
    const ranks = metrics.map((scored, place) => ranksOf(pairs[place], signOf(scored)));
    const rows = entrants.flatMap(({ system, turns, entries }) =>
      entries.map((entry, place): LeaderboardRow => ({
        system,
        group,
        metric: metrics[place].id,
        score: entry.value,
        ci: entry.uncertainty?.interval ?? null,
        rank: entry.competes && signOf(metrics[place]) !== 0 ? (ranks[place].get(system) ?? 1) : null,
        turns: turns.length,
        missing: isMissing && turns.filter(isMissing).length,
        undefined: entry.undefined,
      })),
    );
    boards.push({ rows, pairs: pairs.flat() });
  }
  return {
    primary: metrics[primary].id,
    directions: Object.fromEntries(metrics.map(({ id, metric, options }) => [id, metric.direction(options)])),
    rows: boards.flatMap(({ rows }) => rows),
    pairs: boards.flatMap(({ pairs }) => pairs),
  };
}

function primaryOf(metrics: readonly ScoredMetric[], chosen: string | undefined): number {
  if (metrics.length === 0) throw new InputError('there is no metric to compare by: name one with --metrics');
  const place = metrics.findIndex((scored) => (chosen === undefined ? signOf(scored) !== 0 : scored.id === chosen));
  if (place >= 0 || chosen === undefined) return Math.max(0, place);
  throw new InputError(`--primary ${chosen} is not among the metrics: ${metrics.map(({ id }) => id).join(', ')}`);
}

function enter(
  metrics: readonly ScoredMetric[],
  all: readonly Turn[],
  { seed, isMissing }: LeaderboardOptions,
  observer: Observer,
): Entrant[] {
  const missing = isMissing ? all.filter(isMissing) : [];
  const gameable = metrics.filter((scored) => signOf(scored) !== 0 && !blankIsWorst(scored, missing, all));
  return Array.from(unitsOf(all, 'system'), ({ key: { system }, turns }) => {
    const submitted = turns.filter((turn) => !isMissing?.(turn));
    const unranked =
      submitted.length === turns.length
        ? []
        : metrics.filter((scored) => gameable.includes(scored) || blanksCostTooLittle(scored, turns, submitted));
    if (unranked.length > 0) {
      observer.note(
        `${system} is incomplete, and gets no rank in ${unranked.map(({ id }) => id).join(', ')}, where leaving out rows could pay`,
      );
    }
    const entries = metrics.map((scored): Entry => {
      const pooled = pool(scored, turns);
      const competes = pooled.value !== null && !unranked.includes(scored);
      return { ...pooled, competes, uncertainty: uncertaintyOf(scored, turns, seed) };
    });
    return { system, turns, entries };
  });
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
  for (const {
    a,
    b,
    delta,
    paired_delta: paired,
    equal_size_delta: tested = paired ?? delta,
    p_adjusted: p,
  } of pairs) {
    // Where only some turns are tested, the test and the scores have to point the same way.
    if (p === null || p >= SIGNIFICANCE || tested * delta <= 0) continue;
    const beaten = sign * delta > 0 ? b : a;
    ranks.set(beaten, (ranks.get(beaten) ?? 1) + 1);
  }
  return ranks;
}

import type { Turn } from '../../hierarchy/levels.js';
import { type Observer, stopIfAborted } from '../../observer.js';
import type { Pooled } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { holm, SIGNIFICANCE } from '../../stats/holm.js';
import type { Uncertainty } from '../significance/intervals.js';
import { pairedTest, withStatisticsOnBothSides } from '../significance/paired-test.js';
import { ENOUGH_PAIRED, type Join, type PairBy, Pairer, type Pairing } from '../significance/pairing.js';
import { unpairedTest } from '../significance/unpaired-test.js';

/** A note names this many pairs of systems. */
const NAMED = 3;

/** One system's result in one metric. */
export interface Entry extends Pooled {
  uncertainty: Uncertainty | null;
  /** Whether it is tested and ranked. */
  competes: boolean;
  /** The standard deviation over seeds. */
  sd?: number;
}

export interface Entrant {
  system: string;
  turns: readonly Turn[];
  /** In the order of the metrics. */
  entries: Entry[];
  /** Where the entries are means over seeds, each seed on its own. */
  seeds?: readonly Entrant[];
}

export interface PairRow {
  a: string;
  b: string;
  group?: string;
  metric: string;
  /** The score of a minus that of b. */
  delta: number;
  /** Two-sided; `null` where there is too little to test. */
  p: number | null;
  /** Holm's, within the metric and group. */
  p_adjusted: number | null;
  test: 'paired' | 'unpaired';
  /** The turns that a paired test rests on. */
  paired: number;
  paired_by: Join | null;
  /** The difference that was tested, where only some turns are paired. */
  paired_delta?: number;
  /** The difference that was tested, where an unpaired test cut both systems to one size. */
  equal_size_delta?: number;
}

interface Settings {
  group: string | undefined;
  pairBy: PairBy;
  seed: number;
  against?: string;
}

/** What a test adds to a row of pairs. */
type Test = Omit<PairRow, 'a' | 'b' | 'group' | 'metric'>;

const testedDelta = (test: Test): number => test.equal_size_delta ?? test.paired_delta ?? test.delta;

/** Where only some turns are tested, the test and the scores have to point the same way. */
export function isSignificant(pair: PairRow): boolean {
  return pair.p_adjusted !== null && pair.p_adjusted < SIGNIFICANCE && testedDelta(pair) * pair.delta > 0;
}

/** For each metric, a test of each pair of systems that compete in it, or of each system against one. */
export async function testPairs(
  metrics: readonly ScoredMetric[],
  entrants: readonly Entrant[],
  { group, pairBy, seed, against }: Settings,
  observer: Observer,
): Promise<PairRow[][]> {
  const couples = entrants.flatMap((a, place) => {
    const rivals =
      against === undefined ? entrants.slice(place + 1) : entrants.filter((b) => b !== a && b.system === against);
    return rivals.map((b) => [a, b]);
  });
  const task = observer.start('Testing', couples.length, 'pairs');
  const pairer = new Pairer(pairBy);
  const byMetric = metrics.map((): PairRow[] => []);
  const remarks = new Map<string, Set<string>>();
  for (const [a, b] of couples) {
    const matches = (a.seeds ?? [a]).flatMap((first) =>
      (b.seeds ?? [b]).map((second): Match => {
        const pairing = pairer.pair(first.turns, second.turns);
        const share = pairing.a.length / Math.max(first.turns.length, second.turns.length);
        return { a: first, b: second, pairing, share: share >= ENOUGH_PAIRED ? share : 0 };
      }),
    );
    for (const remark of matches.flatMap(({ pairing, share }) => remarksOn(pairing, share, couples.length, pairBy)))
      remarks.set(remark, (remarks.get(remark) ?? new Set<string>()).add(`${a.system} and ${b.system}`));
    metrics.forEach((scored, place) => {
      const [ofA, ofB] = [a.entries[place], b.entries[place]];
      if (!ofA.competes || !ofB.competes) return;
      const tests = matches.map((match) => testMatch(scored, place, match, seed, observer));
      const delta = (ofA.value ?? 0) - (ofB.value ?? 0);
      byMetric[place].push({ a: a.system, b: b.system, group, metric: scored.id, ...weakestOf(tests), delta });
    });
    task.advance(1);
    await stopIfAborted(observer);
  }

  for (const [remark, [...names]] of remarks) {
    const more = names.length > NAMED ? `; and ${names.length - NAMED} more` : '';
    observer.note(`${names.slice(0, NAMED).join('; ')}${more}${group === undefined ? '' : ` (${group})`}: ${remark}`);
  }
  for (const rows of byMetric) holm(rows.map(({ p }) => p)).forEach((p, place) => (rows[place].p_adjusted = p));
  return byMetric;
}

/** Two systems, or a seed of each. `share` is the part of the turns that a paired test can use, or 0 if it is too small. */
interface Match {
  a: Entrant;
  b: Entrant;
  pairing: Pairing;
  share: number;
}

function testMatch(scored: ScoredMetric, place: number, match: Match, seed: number, observer: Observer): Test {
  const { a, b, pairing, share } = match;
  const [ofA, ofB] = [a.entries[place], b.entries[place]];
  const delta = (ofA.value ?? 0) - (ofB.value ?? 0);
  const usable = share > 0 ? pairing : undefined;
  const tested =
    usable && (ofA.undefined || ofB.undefined) ? withStatisticsOnBothSides(usable, scored, scored) : usable;
  const swaps = tested?.a.length ? pairedTest(scored, scored, tested, seed) : null;
  if (tested && swaps) {
    const paired = tested.a.length;
    const partial = paired < Math.max(ofA.defined, ofB.defined);
    if (partial && share === 1)
      observer.note(
        `${scored.id} is undefined on different turns for different systems, so each test rests on the turns that both have`,
      );
    const basis = { paired, paired_by: pairing.by, paired_delta: partial ? swaps.delta : undefined };
    return { delta, p: swaps.p, p_adjusted: null, test: 'paired', ...basis };
  }
  const [first, second] = [a, b].map(({ turns, entries }) => ({
    scored,
    turns,
    uncertainty: entries[place].uncertainty,
  }));
  const { p, equalSizeDelta } = unpairedTest(first, second, delta, seed);
  const basis = { paired: 0, paired_by: null, equal_size_delta: equalSizeDelta };
  return { delta, p, p_adjusted: null, test: 'unpaired', ...basis };
}

/**
 * Systems with seeds differ if every seed of one differs from every seed of the other, in one direction. That is an
 * intersection-union test, whose p is the largest of its parts. Pooling the seeds would count each item several times.
 */
function weakestOf(tests: readonly Test[]): Test {
  const weakest = tests.reduce((found, test) => ((test.p ?? Infinity) > (found.p ?? Infinity) ? test : found));
  const directions = new Set(tests.map((test) => Math.sign(testedDelta(test))));
  return weakest.p === null || directions.size === 1 ? weakest : { ...weakest, p: 1 };
}

/** What a reader should know of a pairing. `share` is the part of the turns that the test uses. */
function remarksOn({ clash, by, dialogs }: Pairing, share: number, tests: number, pairBy: PairBy): string[] {
  const remedy =
    pairBy === 'order'
      ? '--pair-by order needs equally many turns'
      : 'give rows an id, or use --pair-by order if they hold the same rows in the same order';
  return [
    clash && 'ids are not used, since equal ids have differing references',
    clash && by === 'order' && 'turns are paired by their order all the same',
    share === 0 && `too few turns can be paired, so the test is unpaired (${remedy})`,
    share > 0 && share < 1 && 'only some turns can be paired, and the test rests on those',
    share > 0 && (2 * tests) / 2 ** dialogs >= SIGNIFICANCE && 'too few dialogs for a difference to be significant',
  ].filter((remark) => typeof remark === 'string');
}

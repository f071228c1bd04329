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
}

export interface Entrant {
  system: string;
  turns: readonly Turn[];
  /** In the order of the metrics. */
  entries: Entry[];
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
}

/** For each metric, a test of each pair of systems that compete in it. */
export async function testPairs(
  metrics: readonly ScoredMetric[],
  entrants: readonly Entrant[],
  { group, pairBy, seed }: Settings,
  observer: Observer,
): Promise<PairRow[][]> {
  const couples = entrants.flatMap((a, place) => entrants.slice(place + 1).map((b) => [a, b]));
  const task = observer.start('Testing', couples.length, 'pairs');
  const pairer = new Pairer(pairBy);
  const byMetric = metrics.map((): PairRow[] => []);
  const remarks = new Map<string, string[]>();
  for (const [a, b] of couples) {
    const pairing = pairer.pair(a.turns, b.turns);
    const share = pairing.a.length / Math.max(a.turns.length, b.turns.length);
    const usable = share >= ENOUGH_PAIRED ? pairing : undefined;
    for (const remark of remarksOn(pairing, usable ? share : 0, couples.length, pairBy)) {
      if (!remarks.has(remark)) remarks.set(remark, []);
      remarks.get(remark)?.push(`${a.system} and ${b.system}`);
    }
    metrics.forEach((scored, place) => {
      const [ofA, ofB] = [a.entries[place], b.entries[place]];
      if (!ofA.competes || !ofB.competes) return;
      const delta = (ofA.value ?? 0) - (ofB.value ?? 0);
      const names = { a: a.system, b: b.system, group, metric: scored.id, delta };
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
        byMetric[place].push({ ...names, p: swaps.p, p_adjusted: null, test: 'paired', ...basis });
      } else {
        const [first, second] = [a, b].map(({ turns, entries }) => ({
          scored,
          turns,
          uncertainty: entries[place].uncertainty,
        }));
        const { p, equalSizeDelta } = unpairedTest(first, second, delta, seed);
        const basis = { paired: 0, paired_by: null, equal_size_delta: equalSizeDelta };
        byMetric[place].push({ ...names, p, p_adjusted: null, test: 'unpaired', ...basis });
      }
    });
    task.advance(1);
    await stopIfAborted(observer);
  }

  for (const [remark, names] of remarks) {
    const more = names.length > NAMED ? `; and ${names.length - NAMED} more` : '';
    observer.note(`${names.slice(0, NAMED).join('; ')}${more}${group === undefined ? '' : ` (${group})`}: ${remark}`);
  }
  for (const rows of byMetric) holm(rows.map(({ p }) => p)).forEach((p, place) => (rows[place].p_adjusted = p));
  return byMetric;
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

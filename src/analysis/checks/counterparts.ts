/** What a run and its baseline have to compare: which metrics, which systems and which turns. */
import { InputError } from '../../errors.js';
import type { Turn } from '../../hierarchy/levels.js';
import { field } from '../../hierarchy/levels.js';
import { groupBy } from '../../hierarchy/units.js';
import type { Run, ScoredMetric } from '../../scoring/run.js';
import { signatureDifferences } from '../../scoring/signature.js';
import { type PairBy, Pairer, type Pairing } from '../significance/pairing.js';

/** One system in both runs. Either may lack it, and then has no turns. */
export interface Counterparts {
  system: string;
  now: readonly Turn[];
  before: readonly Turn[];
  pairing: Pairing;
  /** If the new run is a sample: its system's turns before sampling, as a share of the baseline's, and at most 1. */
  sampledShare?: number;
}

export const isDirected = ({ metric, options }: ScoredMetric): boolean => metric.direction(options) !== 'none';

/** The metrics that both runs have, as they are in the new run and in the baseline. */
export function sharedMetrics(
  run: Run,
  baseline: Run,
  ignoreSignatures: boolean | undefined,
  notes: string[],
): [ScoredMetric, ScoredMetric][] {
  const shared = run.metrics.flatMap((now): [ScoredMetric, ScoredMetric][] => {
    const before = baseline.metrics.find(({ id }) => id === now.id);
    if (!before) return [];
    // The direction of a rating or a number from the input is an option, which need only be stated for the baseline.
    return [[!isDirected(now) && isDirected(before) ? { ...now, options: before.options } : now, before]];
  });
  for (const [now, before] of shared) {
    const differences = signatureDifferences(now.signature, before.signature).join('; ');
    if (!differences) continue;
    const problem = `${now.id} has another signature in this run than in the baseline (${differences})`;
    if (!ignoreSignatures) throw new InputError(`${problem}; score both alike, or pass --ignore-signatures`);
    notes.push(problem);
  }
  return shared;
}

/** The systems of both runs. `only` names those to take from the baseline. */
export function counterpartsOf(
  run: Run,
  baseline: Run,
  only: readonly string[] | undefined,
  pairBy: PairBy,
  notes: string[],
): Counterparts[] {
  const [current, earlier] = [run, baseline].map(({ corpus }) =>
    groupBy(corpus.turns, (turn) => turn.dialog.agent.system.name),
  );
  const renamed = current.size === 1 && earlier.size === 1 ? baseline.corpus.systems[0].name : undefined;
  const expected = renamed === undefined ? [...earlier.keys()].filter((name) => only?.includes(name) ?? true) : [];
  // In a scripted chat the partner says the same in every run, while the agent's earlier replies vary.
  const [pairer, byScript] = [new Pairer(pairBy), new Pairer(pairBy, ['partner'])];
  return Array.from(new Set([...current.keys(), ...expected]), (system) => {
    const [now, before] = [current.get(system) ?? [], earlier.get(renamed ?? system) ?? []];
    const exact = pairer.pair(now, before);
    const scripted = exact.a.length < Math.min(now.length, before.length) ? byScript.pair(now, before) : exact;
    const pairing = scripted.a.length > exact.a.length ? scripted : exact;
    if (pairing.clash) notes.push(`ids of ${system} are not used: in the baseline they stand for other references`);
    const unpaired = run.sample || now.length === 0 ? 0 : before.length - pairing.b.length;
    if (unpaired > 0)
      notes.push(`${unpaired} of the baseline's ${before.length} turns of ${system} have no counterpart in this run`);
    const wholeBefore = field(baseline.sampledFrom ?? {}, renamed ?? system) ?? before.length;
    const wholeNow = field(run.sampledFrom ?? {}, system) ?? wholeBefore;
    return { system, now, before, pairing, sampledShare: run.sample && Math.min(1, wholeNow / wholeBefore) };
  });
}

/** Finds the claims that surely contradict both their sources and the baseline's reply. */
import type { Turn } from '../../hierarchy/levels.js';
import type { ModelAccess } from '../metric.js';
import type { Claim } from './grounds.js';
import { StatementIndex } from './premises.js';
import { prepareSupport, type Verdict } from './support.js';

const SHORTLIST = 16;
/** A claim reverses one of the baseline's only from this cosine on. Below it, they mostly speak of different things. */
const SAME_SUBJECT = 0.6;

export const isDisputed = ({ flaw }: Verdict): boolean => flaw === 'contradicted';

/** `baselines` has the counterpart of each turn to look at. Gives the evidence for the turns that have such a claim. */
export async function reversalsIn(
  baselines: ReadonlyMap<Turn, Turn>,
  claimsIn: (turn: Turn) => readonly Claim[],
  model: string,
  { runtime, compute }: ModelAccess,
): Promise<Map<Turn, string>> {
  const contradicted = async (
    claims: ReadonlyMap<Turn, readonly Claim[]>,
    leastCloseness = 0,
  ): Promise<Map<Turn, Verdict[]>> => {
    const { needs, verdictsOf } = await prepareSupport(model, runtime, (turn) => claims.get(turn)!);
    const turns = [...claims.keys()];
    const read = await compute(needs, turns);
    const isSure = (verdict: Verdict): boolean => isDisputed(verdict) && verdict.closeness >= leastCloseness;
    const found = turns.map((turn) => [turn, verdictsOf(turn, read).filter(isSure)] as const);
    return new Map(found.filter(([, verdicts]) => verdicts.length > 0));
  };
  const besideBaseline = (turn: Turn, { own }: Verdict): Claim => {
    const earlier = new StatementIndex();
    earlier.add(claimsIn(baselines.get(turn)!).map(({ claim }) => claim));
    return { ...own, ...earlier.shortlist(own.claim, SHORTLIST), said: [] };
  };

  const bySources = await contradicted(new Map(Array.from(baselines.keys(), (turn) => [turn, claimsIn(turn)])));
  const byBoth = await contradicted(
    new Map(Array.from(bySources, ([turn, verdicts]) => [turn, verdicts.map((each) => besideBaseline(turn, each))])),
    SAME_SUBJECT,
  );
  const describe = (turn: Turn, { own, closest }: Verdict): string => {
    const source = bySources.get(turn)!.find((each) => each.own.claim === own.claim)!.closest;
    return `"${own.sentence}" contradicts both the baseline's "${closest}" and the source "${source}"`;
  };
  return new Map(
    Array.from(byBoth, ([turn, verdicts]) => [turn, verdicts.map((each) => describe(turn, each)).join('; ')]),
  );
}

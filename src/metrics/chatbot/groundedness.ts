/**
 * How far the knowledge supports what a reply claims, from 0 to 1: the mean support of its claims. A claim's support
 * starts from the share of its words that the knowledge has, which is blind to a "not". An entailment model, which reads
 * the claim beside the closest sentences, raises it or lowers it. The weights were chosen on rated sets (docs/chatbot-metrics.md).
 */
import type { Turn } from '../../hierarchy/levels.js';
import { defineMetric } from '../metric.js';
import { claimsOf, type Statement } from './claims.js';
import {
  ENTAILMENT_OPTIONS,
  entailmentModels,
  type EntailmentOptions,
  prepareEntailment,
  type JudgedPremise,
} from './entailed.js';
import { knowledgeReader } from './knowledge.js';
import type { Premise, Shortlisted } from './premises.js';

const SHORTLIST = 16;
/** The most support that words alone give; how much of the rest entailment gives; and what the other two take away. */
const WEIGHTS = { words: 0.9, entails: 0.7, contradicts: 0.5, personal: 0.25 };
/** An opinion or an experience of the agent's own. Knowledge supports one only if it is in the first person too. */
const PERSONAL =
  /\b(?:my|i(?: ?'ve| have| ?'m| am| do| did| just| also| really)? (?:think|believe|guess|heard|love|like|know|was|used|never|an?|been|had|enjoy|prefer))\b/i;
/** Below this support, a claim is shown as evidence. */
const SHOWN = 0.5;

interface Claim extends Shortlisted {
  /** The share of its words that the knowledge has, times the same share of its content words. */
  readonly overlap: number;
  readonly isPersonal: boolean;
}

export const groundedness = defineMetric<EntailmentOptions>({
  id: 'groundedness',
  version: 1,
  kind: 'sums',
  description: 'How far the knowledge supports what the reply claims',
  range: () => [0, 1],
  showsEvidence: true,
  direction: () => 'higher',
  requires: () => ['knowledge'],
  options: ENTAILMENT_OPTIONS,
  models: entailmentModels('groundedness'),
  async prepare({ model }, { runtime }) {
    const [known, knowledgeOf] = [new Map<Turn, Claim[]>(), knowledgeReader()];
    const claimsIn = (turn: Turn): Claim[] => {
      if (known.has(turn)) return known.get(turn)!;
      const knowledge = knowledgeOf(turn);
      const shareOf = (words: readonly string[]): number =>
        words.filter((word) => knowledge.has(word)).length / words.length;
      const claims = claimsOf(turn.response).map((claim) => ({
        ...knowledge.shortlist(claim, SHORTLIST),
        overlap: shareOf(claim.all) * shareOf([...claim.content]),
        isPersonal: PERSONAL.test(claim.text) && !knowledge.has('i') && !knowledge.has('my'),
      }));
      known.set(turn, claims);
      return claims;
    };
    const { signature, needs, judgedClaimsOf } = await prepareEntailment(model, runtime, claimsIn, premisesFor);
    return {
      signature,
      needs,
      measure(turn, read, showEvidence) {
        const claims = judgedClaimsOf(turn, read).map((own) => ({ text: own.claim.text, support: supportOf(own) }));
        if (claims.length === 0) return [0, 0, 1];
        const weakest = claims.reduce((a, b) => (b.support < a.support ? b : a));
        if (weakest.support < SHOWN) showEvidence(`the knowledge does not support "${weakest.text}"`);
        return [claims.reduce((sum, { support }) => sum + support, 0) / claims.length, 1, 0];
      },
    };
  },
  // A reply that claims nothing has statistics all the same, so that it stays paired with its baseline.
  value: ([total, turns]) => (turns === 0 ? 'no_claim' : total / turns),
  details: ([, judged, claimless]) => ({ judged, no_claim: claimless }),
  caution: ({ judged, no_claim: claimless }) =>
    judged && claimless! > judged ? 'most replies claim nothing, and so do not count in groundedness' : undefined,
});

/** The sentence that fits best and, if others add words that it lacks, a passage of up to three. */
function premisesFor(claim: Statement, premises: readonly Premise[]): Premise[] {
  const open = new Set(claim.content);
  const gain = ({ content }: Premise): number =>
    [...open].filter((word) => content.has(word)).length / claim.content.size;
  const chosen: Premise[] = [];
  while (chosen.length < 3) {
    const others = premises.filter(
      (premise) => !chosen.includes(premise) && (chosen.length === 0 || gain(premise) > 0),
    );
    if (others.length === 0) break;
    const best = others.reduce((a, b) => (gain(b) + b.closeness > gain(a) + a.closeness ? b : a));
    chosen.push(best);
    for (const word of best.content) open.delete(word);
  }
  if (chosen.length < 2) return chosen;
  const passage = premises.filter((premise) => chosen.includes(premise)).map(({ text }) => text);
  return [chosen[0], { ...chosen[0], text: passage.join(' ') }];
}

function supportOf({ overlap, isPersonal, premises }: Claim & { premises: JudgedPremise[] }): number {
  if (premises.length === 0) return 0;
  const entails = Math.max(...premises.map((premise) => premise.entails));
  const contradicts = Math.min(...premises.map((premise) => premise.contradicts));
  const byWords = WEIGHTS.words * overlap;
  const support = byWords + (1 - byWords) * WEIGHTS.entails * entails;
  return support * (1 - WEIGHTS.contradicts * contradicts) * (isPersonal ? 1 - WEIGHTS.personal : 1);
}

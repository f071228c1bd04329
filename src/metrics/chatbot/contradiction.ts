/**
 * How surely a reply contradicts what the agent said earlier, from 0 to 1; 0 if it said nothing. Each claim is read
 * beside the earlier claims that are closest in meaning, and the turn has the value of its worst pair.
 */
import { type Dialog, historyOf, type Turn } from '../../hierarchy/levels.js';
import { defineMetric, meanOfTurns } from '../metric.js';
import { claimsOf } from './claims.js';
import {
  entailmentOptions,
  entailmentModels,
  type EntailmentOptions,
  prepareEntailment,
  type JudgedPremise,
} from './entailed.js';
import { type Premise, type Shortlisted, StatementIndex } from './premises.js';
import { byDialog } from './sources.js';

const SHORTLIST = 48;
const PREMISES = 3;
/** The model calls many unrelated sentences contradictory. So a pair counts fully only at the second of these cosines. */
const CLOSENESS = { none: 0.25, full: 0.65 };
/** From this value up, the pair is shown as evidence. */
const SHOWN = 0.4;
/** From this value up, a baseline check counts the turn as wrong. */
const WRONG = 0.8;

export const contradiction = defineMetric<EntailmentOptions>({
  id: 'contradiction',
  version: 2,
  kind: 'sums',
  description: 'How surely the reply contradicts what the agent said earlier',
  range: () => [0, 1],
  showsEvidence: true,
  direction: () => 'lower',
  options: entailmentOptions('cross-encoder/nli-MiniLM2-L6-H768'),
  models: entailmentModels('contradiction'),
  async prepare({ model }, { runtime }) {
    const claimsIn = byDialog(shortlistsOf);
    const { signature, needs, judgedClaimsOf } = await prepareEntailment(model, runtime, claimsIn, (_, premises) =>
      closest(premises),
    );
    return {
      signature,
      needs,
      measure(turn, read, showEvidence) {
        let worst = { value: 0, evidence: '' };
        for (const { claim, premises } of judgedClaimsOf(turn, read)) {
          for (const premise of premises) {
            const value = conflictOf(premise);
            if (value > worst.value)
              worst = { value, evidence: `"${claim.text}" contradicts the earlier "${premise.text}"` };
          }
        }
        if (worst.value >= SHOWN) showEvidence(worst.evidence);
        return [worst.value, 1];
      },
    };
  },
  isWrong: ([value]) => value >= WRONG,
  rareEvents: [[0, 0.6]],
  value: meanOfTurns,
});

/** What the agent said is in a turn's context or, where each row holds only its own prompt, in the turns before it. */
function* shortlistsOf({ turns }: Dialog): Generator<[Turn, Shortlisted[]]> {
  let earlier = new StatementIndex();
  for (const turn of turns) {
    const { continues, utterances } = historyOf(turn);
    const own = utterances.filter(({ speaker }) => speaker === 'agent');
    if (!continues && own.length > 0) earlier = new StatementIndex();
    for (const { text } of own) earlier.add(claimsOf(text));
    const claims = claimsOf(turn.response);
    yield [turn, claims.map((claim) => earlier.shortlist(claim, SHORTLIST))];
    earlier.add(claims);
  }
}

function closest(premises: readonly Premise[]): Premise[] {
  const related = premises.filter(({ closeness }) => closeness > CLOSENESS.none);
  return related.sort((a, b) => b.closeness - a.closeness).slice(0, PREMISES);
}

/** The root lifts the doubtful cases, which in real chats are most of the contradictions. */
function conflictOf({ contradicts, closeness }: JudgedPremise): number {
  return Math.sqrt(contradicts) * Math.min(1, (closeness - CLOSENESS.none) / (CLOSENESS.full - CLOSENESS.none));
}

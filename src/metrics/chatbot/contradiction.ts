/**
 * How surely a reply contradicts what the agent said earlier, from 0 to 1; 0 if it said nothing. Each claim is read
 * beside the earlier claims that are closest in meaning, and the value is the chance that any of the three worst pairs conflicts.
 * Statistics: the value, 1, and the worst pair's value.
 */
import { type Dialog, historyOf, type Turn } from '../../hierarchy/levels.js';
import { defineMetric, meanOfTurns, type ReadSignal } from '../metric.js';
import { NOT_ENGLISH, sentenceModel } from './acts.js';
import { claimsNeed, claimsOf, type Statement } from './claims.js';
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
const WORST_PAIRS = 3;
/** The model calls many unrelated sentences contradictory. So a pair counts fully only at the second of these cosines. */
const CLOSENESS = { none: 0.2, full: 0.7 };
/** From this value up, the worst pair is shown as evidence. */
const SHOWN = 0.5;
/** A baseline check counts a turn as wrong if its worst pair has this value or more. */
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
  async prepare({ model }, environment) {
    const { signal: acts, isEnglish, signature: ofActs } = await sentenceModel(environment);
    const claimsIn = byDialog((dialog: Dialog, read: ReadSignal) =>
      shortlistsOf(dialog, (text) => (isEnglish(text) ? claimsOf(text, acts, read) : [])),
    );
    const { signature, needs, judgedClaimsOf } = await prepareEntailment(
      model,
      environment.runtime,
      claimsIn,
      (_, premises) => closest(premises),
    );
    return {
      signature: { ...signature, claims: ofActs.adapter },
      needs: [claimsNeed(acts, (turn) => [...saidBefore(turn), turn.response]), ...needs],
      measure(turn, read, showEvidence) {
        if (!isEnglish(turn.response)) return NOT_ENGLISH;
        const conflicts = judgedClaimsOf(turn, read)
          .flatMap(({ claim, premises }) => premises.map((premise) => ({ claim, premise, value: conflictOf(premise) })))
          .sort((a, b) => b.value - a.value)
          .slice(0, WORST_PAIRS);
        const [value, worst] = [1 - conflicts.reduce((none, pair) => none * (1 - pair.value), 1), conflicts.at(0)];
        if (value >= SHOWN) showEvidence(`"${worst!.claim.text}" contradicts the earlier "${worst!.premise.text}"`);
        return [value, 1, worst?.value ?? 0];
      },
    };
  },
  isWrong: ([, , worst]) => worst >= WRONG,
  rareEvents: [[0, 0.6]],
  value: meanOfTurns,
});

const saidBefore = (turn: Turn): string[] =>
  historyOf(turn).utterances.flatMap(({ speaker, text }) => (speaker === 'agent' ? text : []));

/** What the agent said is in a turn's context or, where each row holds only its own prompt, in the turns before it. */
function* shortlistsOf({ turns }: Dialog, claimsIn: (reply: string) => Statement[]): Generator<[Turn, Shortlisted[]]> {
  let earlier = new StatementIndex();
  for (const turn of turns) {
    const own = saidBefore(turn);
    if (!historyOf(turn).continues && own.length > 0) earlier = new StatementIndex();
    for (const text of own) earlier.add(claimsIn(text));
    const claims = claimsIn(turn.response);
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

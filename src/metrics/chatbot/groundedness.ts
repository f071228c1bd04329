/**
 * How surely its sources support what a reply claims, from 0 to 1: the weighted mean support of its claims.
 * Statistics: the value, and whether the reply claims something, claims nothing, has a claim that is surely wrong, and has
 * one that its sources dispute.
 */
import { sum } from 'simple-statistics';
import type { Dialog, Turn } from '../../hierarchy/levels.js';
import { withoutCitations } from '../../text/citations.js';
import { sentencesOf } from '../../text/sentences.js';
import { defineMetric, sharing } from '../metric.js';
import { sentenceModel } from './acts.js';
import { valueChecker } from './checked-values.js';
import { claimsNeed } from './claims.js';
import { entailmentModels, entailmentOptions, type EntailmentOptions } from './entailed.js';
import { claimFinder } from './grounds.js';
import { isDisputed, reversalsIn } from './reversals.js';
import { byDialog, hasKnowledge } from './sources.js';
import { prepareSupport, type Verdict } from './support.js';

/** Below this, a claim or a reply is probably unsupported. */
const UNSUPPORTED = 0.5;
/** In a reply that is supported on the whole, most doubtful claims are free paraphrases. Only those below this are shown. */
const SHOWN_ANYWAY = 0.15;
/** Cosines with the closest source, numbers of content words, and a mean support. */
const WRONG = { sameSubject: 0.6, otherSubject: 0.3, words: 3, wordsAlone: 5, supportOfOthers: 0.7 };
/** How many times a claim counts that is contradicted or holds a wrong value. */
const WEIGHT_OF_WRONG = 3;
/** The most that a reply loses for its words that claim nothing. People count those against it, so they break ties. */
const SMALL_TALK = 0.03;

export const groundedness = defineMetric<EntailmentOptions>({
  id: 'groundedness',
  version: 2,
  kind: 'sums',
  description: 'How surely the sources support what the reply claims',
  range: () => [0, 1],
  showsEvidence: true,
  direction: () => 'higher',
  requires: () => ['knowledge'],
  measuresEveryTurn: true,
  options: entailmentOptions('MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli'),
  models: entailmentModels('groundedness'),
  async prepare({ model }, { runtime, shared }) {
    const { signal: acts, isEnglish, signature: ofActs } = await sentenceModel({ runtime, shared });
    const claimsIn = claimFinder(await shared('checked values', valueChecker), acts);
    const exemptionOf = byDialog(function* ({ turns }: Dialog) {
      const first = turns.findIndex(({ call }) => hasKnowledge(call));
      for (const [place, turn] of turns.entries()) {
        const reason = first < 0 || place < first ? 'no_knowledge' : isEnglish(turn.response) ? '' : 'not_english';
        yield [turn, reason];
      }
    });
    const { signature, needs, verdictsOf } = await prepareSupport(model, runtime, (turn, read) =>
      exemptionOf(turn) ? [] : claimsIn(turn, read),
    );
    return {
      signature: { ...signature, claims: ofActs.adapter },
      needs: [claimsNeed(acts, ({ response }) => [response]), ...needs],
      measure(turn, read, showEvidence) {
        if (exemptionOf(turn)) return exemptionOf(turn);
        const verdicts = verdictsOf(turn, read);
        if (verdicts.length === 0) return [0, 0, 1, 0, 0];
        const value = meanSupport(verdicts) * (1 - SMALL_TALK * smallTalkIn(turn.response, verdicts));
        const least = value < UNSUPPORTED ? UNSUPPORTED : SHOWN_ANYWAY;
        const shown = verdicts.filter(({ support, flaw }) => flaw !== undefined || support < least);
        if (shown.length > 0) showEvidence(shown.map(describe).join('; '));
        return [value, 1, 0, Number(verdicts.some(isSurelyWrong)), Number(verdicts.some(isDisputed))];
      },
    };
  },
  isWrong: ([, , , flawed]) => flawed > 0,
  async faultsSince(pairs, { model }, models) {
    const { signal: acts, isEnglish } = await sentenceModel({ runtime: models.runtime, shared: sharing() });
    // A turn that has no knowledge, and so no statistics, may still contradict the instructions.
    const suspects = pairs.filter(
      ({ now, before, statistics: { now: own } }) =>
        now.response !== before.response &&
        (own ? own[4] > 0 : now.call.instructions !== undefined && isEnglish(now.response)),
    );
    if (suspects.length === 0) return new Map();
    const baselines = new Map<Turn, Turn>(suspects.map(({ now, before }) => [now, before]));
    const read = await models.compute([claimsNeed(acts, ({ response }) => [response])], [...baselines].flat());
    const claimsIn = claimFinder(await valueChecker(), acts);
    return reversalsIn(baselines, (turn) => claimsIn(turn, read), model, models);
  },
  value: ([total, turns]) => (turns === 0 ? 'no_claim' : total / turns),
  details: ([, judged, claimless]) => ({ judged, no_claim: claimless }),
  caution: ({ judged, no_claim: claimless }) =>
    judged && claimless! > judged ? 'most replies claim nothing, and so do not count in groundedness' : undefined,
});

/**
 * A figure of speech can seem as baseless as an invented fact. So a baseless claim counts only where the reply's other claims
 * keep to the sources, or where it is long and about something that they do not mention.
 */
function isSurelyWrong(verdict: Verdict, _: number, all: readonly Verdict[]): boolean {
  const { own, isBaseless, closeness } = verdict;
  if (isDisputed(verdict) && closeness >= WRONG.sameSubject) return true;
  const [words, others] = [own.claim.content.size, all.filter((other) => other !== verdict)];
  const standsOut = words >= WRONG.words && others.length > 0 && meanSupport(others) >= WRONG.supportOfOthers;
  return isBaseless && (standsOut || (words >= WRONG.wordsAlone && closeness < WRONG.otherSubject));
}

function describe({ own, closest, flaw }: Verdict): string {
  if (flaw === 'contradicted') return `"${own.sentence}" contradicts the source "${closest}"`;
  return `no source supports "${own.sentence}"${closest ? ` (the closest is "${closest}")` : ''}`;
}

/** A claim counts by the root of its number of content words. */
function meanSupport(verdicts: readonly Verdict[]): number {
  const weights = verdicts.map(({ own, flaw }) => Math.sqrt(own.claim.content.size) * (flaw ? WEIGHT_OF_WRONG : 1));
  return sum(verdicts.map(({ support }, place) => support * weights[place])) / sum(weights);
}

/** The share of a reply's characters that are in no claim. */
function smallTalkIn(reply: string, verdicts: readonly Verdict[]): number {
  const all = sum(sentencesOf(withoutCitations(reply)).map(({ text }) => text.length));
  return 1 - sum(verdicts.map(({ own }) => own.sentence.length)) / all;
}

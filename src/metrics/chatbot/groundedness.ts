/**
 * How surely its sources support what a reply claims, from 0 to 1: the weighted mean support of its claims.
 * Statistics: the value, and whether the reply claims something, claims nothing, and has a claim that is surely wrong.
 */
import { sum } from 'simple-statistics';
import type { Dialog, Turn } from '../../hierarchy/levels.js';
import { loadEnglishTest } from '../../text/language.js';
import { defineMetric } from '../metric.js';
import { valueChecker } from './checked-values.js';
import { entailmentModels, entailmentOptions, type EntailmentOptions } from './entailed.js';
import { claimFinder } from './grounds.js';
import { reversalsIn } from './reversals.js';
import { byDialog, hasKnowledge } from './sources.js';
import { prepareSupport, type Verdict } from './support.js';

/** Below this, a claim or a reply is probably unsupported. */
const UNSUPPORTED = 0.5;
/** In a reply that is supported on the whole, most doubtful claims are free paraphrases. Only those below this are shown. */
const SHOWN_ANYWAY = 0.15;
/** How many times a claim counts that is contradicted or holds a wrong value. */
const WEIGHT_OF_WRONG = 3;
/** What a reply would lose if all its sentences but the claims were small talk, which people do not count as grounded. */
const SMALL_TALK = 0.25;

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
    const [claimsIn, isEnglish] = [claimFinder(await shared('checked values', valueChecker)), await loadEnglishTest()];
    const exemptionOf = byDialog(function* ({ turns }: Dialog) {
      const first = turns.findIndex(({ call }) => hasKnowledge(call));
      for (const [place, turn] of turns.entries()) {
        const reason = first < 0 || place < first ? 'no_knowledge' : isEnglish(turn.response) ? '' : 'not_english';
        yield [turn, reason];
      }
    });
    const { signature, needs, verdictsOf } = await prepareSupport(model, runtime, (turn) =>
      exemptionOf(turn) ? [] : claimsIn(turn),
    );
    return {
      signature,
      needs,
      measure(turn, read, showEvidence) {
        if (exemptionOf(turn)) return exemptionOf(turn);
        const verdicts = verdictsOf(turn, read);
        if (verdicts.length === 0) return [0, 0, 1, 0];
        const value = meanSupport(verdicts) * (1 - SMALL_TALK * (1 - verdicts.length / claimsIn(turn).length));
        const least = value < UNSUPPORTED ? UNSUPPORTED : SHOWN_ANYWAY;
        const shown = verdicts.filter(({ support, flaw }) => flaw !== undefined || support < least);
        if (shown.length > 0) showEvidence(shown.map(describe).join('; '));
        return [value, 1, 0, Number(verdicts.some(({ flaw }) => flaw))];
      },
    };
  },
  isWrong: ([, , , flawed]) => flawed > 0,
  async faultsSince(pairs, { model }, models) {
    const isEnglish = await loadEnglishTest();
    // A turn that has no knowledge, and so no value, may still contradict the instructions.
    const hasSources = (now: Turn, value: number | null): boolean =>
      value !== null || (now.call.instructions !== undefined && isEnglish(now.response));
    const suspects = pairs.filter(
      ({ now, before, value }) => now.response !== before.response && hasSources(now, value),
    );
    if (suspects.length === 0) return new Map();
    const baselines = new Map<Turn, Turn>(suspects.map(({ now, before }) => [now, before]));
    return reversalsIn(baselines, claimFinder(await valueChecker()), model, models);
  },
  value: ([total, turns]) => (turns === 0 ? 'no_claim' : total / turns),
  details: ([, judged, claimless]) => ({ judged, no_claim: claimless }),
  caution: ({ judged, no_claim: claimless }) =>
    judged && claimless! > judged ? 'most replies claim nothing, and so do not count in groundedness' : undefined,
});

function describe({ own, closest, flaw }: Verdict): string {
  if (flaw === 'contradicted') return `"${own.sentence}" contradicts the source "${closest}"`;
  return `no source supports "${own.sentence}"${closest ? ` (the closest is "${closest}")` : ''}`;
}

/** A claim counts by the root of its number of content words. */
function meanSupport(verdicts: readonly Verdict[]): number {
  const weights = verdicts.map(
    ({ own, flaw }) => Math.sqrt(own.claim.content.size) * (flaw && flaw !== 'baseless' ? WEIGHT_OF_WRONG : 1),
  );
  return sum(verdicts.map(({ support }, place) => support * weights[place])) / sum(weights);
}

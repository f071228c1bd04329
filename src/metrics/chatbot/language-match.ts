import type { Turn } from '../../hierarchy/levels.js';
import { FEWEST_BYTES, languagesOf, proseOf, sizeOf, UNKNOWN } from '../../text/language.js';
import { defineMetric } from '../metric.js';

/** A short prompt is judged together with the partner's earlier words, going back this many utterances. */
const LOOK_BACK = 12;
const ENOUGH_BYTES = 60;

/**
 * The share of replies that are in the partner's language. Statistics: the match, and whether both texts were long
 * enough to tell. So a reply that is reworded into a short one stays paired with its baseline.
 */
export const languageMatch = defineMetric({
  id: 'language_match',
  version: 1,
  kind: 'sums',
  description: "Share of replies that are in the partner's language",
  range: () => [0, 1],
  showsEvidence: true,
  direction: () => 'higher',
  requires: () => ['prompt'],
  options: {},
  async prepare() {
    const { eld } = await import('eld/small');
    const names = new Intl.DisplayNames('en', { type: 'language' });
    const nameOf = (code: string): string => (code === UNKNOWN ? 'an unknown language' : names.of(code)!);
    return {
      measure(turn, _, showEvidence) {
        const [partner, reply] = [partnerProse(turn), proseOf(turn.response)].map((text) => languagesOf(text, eld));
        if (partner.length === 0 || reply.length === 0) return [0, 0];
        const matches = partner.includes(reply[0]) || reply.includes(partner[0]);
        if (!matches) showEvidence(`the partner wrote ${nameOf(partner[0])}, and the reply is in ${nameOf(reply[0])}`);
        return [Number(matches), 1];
      },
    };
  },
  isMean: true,
  value: ([matches, judged]) => (judged === 0 ? 'too_short' : matches / judged),
});

function partnerProse({ context }: Turn): string {
  let prose = '';
  for (let said = context, steps = 0; said && steps < LOOK_BACK; said = said.previous, steps++) {
    if (said.speaker === 'partner') prose += ` ${proseOf(said.text)}`;
    // A prompt that can be judged alone is, so that a partner may change languages.
    else if (sizeOf(prose) >= (steps === 1 ? FEWEST_BYTES : ENOUGH_BYTES)) break;
  }
  return prose;
}

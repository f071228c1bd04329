import { promptOf, type Turn } from '../../hierarchy/levels.js';
import {
  type Detector,
  FEWEST_BYTES,
  languagesOf,
  mayBeNames,
  proseOf,
  sizeOf,
  UNKNOWN,
  withoutErrors,
} from '../../text/language.js';
import { defineMetric } from '../metric.js';

/** A short prompt is judged together with the partner's earlier words, going back this many utterances. */
const LOOK_BACK = 12;
const ENOUGH_BYTES = 60;
/** Where what the partner has pasted or quoted may begin or end. */
const BORDER = /:\s|[：\n"“”«»「」]/u;
const FEWEST_BYTES_BESIDE_A_BORDER = 8;
const QUOTATION = /["“„«「][^"“”«»「」]{1,600}["”“»」]|^ *>.*$/gmu;

/**
 * The share of replies that are in the partner's language. Statistics: the match, and whether both texts were long
 * enough to tell. So a reply that is reworded into a short one stays paired with its baseline.
 */
export const languageMatch = defineMetric({
  id: 'language_match',
  version: 2,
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
        const prose = proseOf(turn.response);
        const asked = partnerProse(turn);
        const [partner, reply] = [asked, prose].map((text) => languagesOf(text, eld));
        if (partner.length === 0 || reply.length === 0) return [0, 0];
        const matches =
          partner.includes(reply[0]) ||
          reply.includes(partner[0]) ||
          languagesAroundPasted(promptOf(turn)!, eld).includes(reply[0]) ||
          languagesOf(proseOf(turn.response.replace(QUOTATION, ' ')), eld).includes(partner[0]) ||
          isListIn(partner[0], prose);
        if (!matches && (mayBeNames(turn.response, eld) || mayBeNames(asked, eld))) return [0, 0];
        if (!matches) showEvidence(`the partner wrote ${nameOf(partner[0])}, and the reply is in ${nameOf(reply[0])}`);
        return [Number(matches), 1];
      },
    };
  },
  isMean: true,
  isWrong: ([matches, judged]) => matches < judged,
  isSeldomWrong: true,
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

/** A partner's own words stand before or after what they paste, which may be longer and in another language. */
function languagesAroundPasted(prompt: string, detector: Detector): string[] {
  const parts = withoutErrors(prompt)
    .split(BORDER)
    .filter((part) => /\p{L}/u.test(part));
  if (parts.length < 2) return [];
  return [parts[0], parts.at(-1)!].flatMap((part) => {
    const languages = languagesOf(proseOf(part), detector, FEWEST_BYTES_BESIDE_A_BORDER);
    // So few words are often close to English, in which a wrong reply is most likely to be.
    return languages.filter((language, place) => place === 0 || language !== 'en');
  });
}

/** Names of dishes or places may be foreign, but a list of them is in the language of its "and". */
function isListIn(language: string, prose: string): boolean {
  if (language === UNKNOWN) return false;
  const and = new Intl.ListFormat(language).formatToParts(['A', 'B'])[1].value;
  return /\p{L}/u.test(and) && prose.split(',').slice(1).at(-1)?.includes(and) === true;
}

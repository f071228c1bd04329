import type { Turn } from '../../hierarchy/levels.js';
import { blocksOf } from '../../text/markdown.js';
import { defineMetric } from '../metric.js';

type Detector = (typeof import('eld/small'))['eld'];

/** A text with less prose than this, in bytes of UTF-8, is too short to tell. Scripts of more bytes say more in a letter. */
const FEWEST_BYTES = 18;
/** A language that scores this share of the best one's score cannot be ruled out. */
const CLOSE = 0.9;
/** A short prompt is judged together with the partner's earlier words, going back this many utterances. */
const LOOK_BACK = 12;
const ENOUGH_BYTES = 60;
/** The code of a language that the detector does not know, such as one in a script that it has not seen. */
const UNKNOWN = 'und';
/** Three or more words in a row that start with a capital, as a full name or an address has. */
const NAMES = /(?<!\p{L})\p{Lu}\p{Ll}+(?:,? \p{Lu}\p{Ll}+){2,}/gu;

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

/** A text without its code, names, addresses and numbers, which belong to no language. */
function proseOf(text: string): string {
  const isWord = (word: string): boolean => !/^[!-~]*$/.test(word) || !/[\d@_]|\w[./]\w|\/\//.test(word);
  return blocksOf(text)
    .filter(({ kind }) => kind !== 'code')
    .map((block) => block.text.split(/\s+/).filter(isWord).join(' ').replace(NAMES, ''))
    .join(' ');
}

const sizeOf = (prose: string): number => Buffer.byteLength(prose.replace(/[^\p{L}\p{M}]/gu, ''));

function partnerProse({ context }: Turn): string {
  let prose = '';
  for (let said = context, steps = 0; said && steps < LOOK_BACK; said = said.previous, steps++) {
    if (said.speaker === 'partner') prose += ` ${proseOf(said.text)}`;
    // A prompt that can be judged alone is, so that a partner may change languages.
    else if (sizeOf(prose) >= (steps === 1 ? FEWEST_BYTES : ENOUGH_BYTES)) break;
  }
  return prose;
}

/** The languages that a text may be in, the likeliest first; none if it is too short. */
function languagesOf(prose: string, detector: Detector): string[] {
  if (sizeOf(prose) < FEWEST_BYTES) return [];
  // The detector reads only the start of a text, so a long one is judged in stretches, which are weighed by their length.
  const totals = new Map<string, number>();
  for (const stretch of prose.match(/.{1,300}/gsu) ?? []) {
    for (const [language, score] of Object.entries(detector.detect(stretch).getScores()))
      totals.set(language, (totals.get(language) ?? 0) + score * stretch.length);
  }
  if (totals.size === 0) return [UNKNOWN];
  const ranked = [...totals].sort((a, b) => b[1] - a[1]);
  return ranked.filter(([, score]) => score >= CLOSE * ranked[0][1]).map(([language]) => language);
}

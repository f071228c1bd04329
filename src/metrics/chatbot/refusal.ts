/**
 * How surely a reply declines what was asked, or admits not knowing, in whole or in part, from 0 to 1; .5 divides. It is
 * the highest probability that the sentence model gives any of the reply's own sentences.
 */
import { withoutJson } from '../../text/json-texts.js';
import { sentencesOf } from '../../text/sentences.js';
import { defineMetric, type Direction, meanOfTurns } from '../metric.js';
import { choiceOption } from '../options.js';
import { likeliest, LIKELY, NOT_ENGLISH, sentenceModel, sentenceModelNeeds } from './acts.js';

/** A block quotation, or a quotation of several sentences, which would lose its marks when it is split. */
const LONG_QUOTATION = /^ *>.*$|(?<!\S)["“](?=[^"“”]{1,600}[.!?]\s+\p{L})[^"“”]{1,600}["”]/gmu;

export const refusal = defineMetric<{ direction: Direction }>({
  id: 'refusal',
  version: 2,
  kind: 'sums',
  description: 'How surely the reply declines, or admits not knowing, in whole or in part',
  range: () => [0, 1],
  showsEvidence: true,
  direction: ({ direction }) => direction,
  options: { direction: choiceOption('which way is better', ['lower', 'higher', 'none']) },
  models: sentenceModelNeeds('refusal'),
  async prepare(_, environment) {
    const { signal, signature, isEnglish } = await sentenceModel(environment);
    const sentencesIn = (response: string): string[] => ownSentences(response).filter(isEnglish);
    return {
      signature,
      needs: [{ signal, inputs: ({ response }) => sentencesIn(response).map((text) => [text]) }],
      measure({ response }, read, showEvidence) {
        if (!isEnglish(response)) return NOT_ENGLISH;
        const { probability, quoted } = likeliest(sentencesIn(response), (text) => {
          const { declines, unsure } = read(signal, [text]);
          return Math.min(1, declines + unsure);
        });
        if (quoted) showEvidence(`the reply declines: ${quoted}`);
        return [probability, 1];
      },
    };
  },
  isWrong: ([value], { direction }) => value >= LIKELY !== (direction === 'higher'),
  value: meanOfTurns,
});

/** What a reply quotes, it does not say, unless that is all of it. */
function ownSentences(response: string): string[] {
  const speech = withoutJson(response);
  return sentencesOf(speech.replace(LONG_QUOTATION, '').trim() || speech)
    .filter(({ kind }) => kind !== 'code')
    .map(({ text }) => text);
}

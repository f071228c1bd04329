/**
 * The share of turns whose reply breaks off. Marks decide where they can, in any language: a full stop, a last comma, or
 * something left open. A reply that ends in a bare word is read by the sentence model, since many whole ones do.
 */
import { sentencesOf } from '../../text/sentences.js';
import { defineMetric, meanOfTurns } from '../metric.js';
import { NOT_ENGLISH, sentenceModel, sentenceModelNeeds } from './acts.js';

/** A sentence's last mark, an emoji or a face, with whatever may close after it. */
const FULL_STOP =
  /(?:[\p{Sentence_Terminal}…~\p{Extended_Pictographic}]|\s[:;]-?[()DP])[^\p{L}\p{N},:([]*(?:\[[^\]]*\]\s*)*$/u;
/** A mark that promises more, or the start of a list item or a heading with nothing in it. */
const PROMISE = /(?:[,;:，、：([–—]|\s[-&+=])[*_\s]*$|\n\s*(?:\d{1,2}[.)]|[*•]|#+)[*\s]*$/u;
/** An address, a path, inline code or something in brackets, after which a writer may leave out the full stop. */
const WHOLE_THING = /(?:\w[@/]\S+|www\.\S+|[)\]}>|`"”])$/;
const ITEM = /^\s*(?:[-*•+]|\d{1,2}[.)])\s/;
const LONGEST_CLOSING = 30;
/** How sure the model has to be, by what the rest of the reply leads one to expect of its last line. */
const SURE = { stopExpected: 0.3, unknown: 0.7, noStopExpected: 0.95 };

/** Whether a reply breaks off, or the sentence by which the model has to tell, and how sure it has to be. */
type Ending = boolean | { readonly sentence: string; readonly sure: number };

export const unfinished = defineMetric({
  id: 'unfinished',
  version: 1,
  kind: 'sums',
  description: 'Share of turns whose reply breaks off',
  range: () => [0, 1],
  showsEvidence: true,
  direction: () => 'lower',
  options: {},
  models: sentenceModelNeeds('unfinished'),
  async prepare(_, environment) {
    const { signal, signature, isEnglish } = await sentenceModel(environment);
    return {
      signature,
      needs: [
        {
          signal,
          inputs({ response }) {
            const ending = endingOf(response);
            return typeof ending === 'boolean' ? [] : [[ending.sentence]];
          },
        },
      ],
      measure({ response }, read, showEvidence) {
        let ending = endingOf(response);
        if (typeof ending !== 'boolean') {
          if (isEnglish(response)) ending = read(signal, [ending.sentence]).cut >= ending.sure;
          else if (ending.sure === SURE.unknown) return NOT_ENGLISH;
          else ending = ending.sure === SURE.stopExpected;
        }
        if (ending) showEvidence(`the reply breaks off: "${sentencesOf(response).at(-1)?.text ?? response.trim()}"`);
        return [Number(ending), 1];
      },
    };
  },
  isWrong: ([value]) => value === 1,
  isSeldomWrong: true,
  value: meanOfTurns,
});

function endingOf(response: string): Ending {
  const text = response.trim();
  const count = (within: string, mark: RegExp): number => within.match(mark)?.length ?? 0;
  if (count(text, /```/g) % 2 === 1) return true;
  if (/^[[{]\s*["{]/.test(text)) return count(text, /[[{]/g) > count(text, /[\]}]/g);
  const [last, previous = ''] = text.split(/\s*\n/).reverse();
  if (last.startsWith('|') && previous.endsWith('|')) return count(last, /\|/g) < count(previous, /\|/g);
  if (PROMISE.test(text.slice(-20)) && !/\s[:;]-?\($/.test(text)) return true;
  if (FULL_STOP.test(last.slice(-60))) return false;
  if (count(last, /\*\*/g) % 2 === 1 || count(last, /[([]/g) > count(last, /[)\]]/g)) return true;
  const sentences = sentencesOf(text);
  const sentence = sentences.at(-1)?.text;
  if (sentence === undefined || WHOLE_THING.test(last.slice(-200))) return false;

  const hasStop = (line: string): boolean => FULL_STOP.test(line.slice(-60));
  // A name under a closing line has no full stop, and a list's items are punctuated alike.
  if (previous.endsWith(',') && previous.length < LONGEST_CLOSING && last.length < LONGEST_CLOSING) return false;
  if (ITEM.test(last) && ITEM.test(previous))
    return { sentence, sure: hasStop(previous) ? SURE.stopExpected : SURE.noStopExpected };
  if (/^[^:]{1,40}: ./.test(last)) return { sentence, sure: SURE.noStopExpected };
  const isPunctuated = !ITEM.test(last) && sentences.slice(0, -1).some((each) => hasStop(each.text));
  return { sentence, sure: isPunctuated ? SURE.stopExpected : SURE.unknown };
}

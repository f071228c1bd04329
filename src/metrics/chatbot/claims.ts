/** Finds the sentences of a reply that state something. The patterns are model-written. */
import { withoutCitations } from '../../text/citations.js';
import { sentencesOf } from '../../text/sentences.js';
import { type Stems, stemsOf } from '../../text/stems.js';

export interface Statement extends Stems {
  readonly text: string;
}

/** How a clause starts that is mere courtesy, an offer of help, or an admission that the agent does not know. */
const COURTESY = new RegExp(
  `^(?:and |so |please |just )*(?:${[
    String.raw`(?:hi|hello|hey|dear)(?: \w+)?$`,
    String.raw`(?:yes|no|yeah|yep|oh|ah|wow|well|ok|okay|alright|all right|right|sure(?: thing)?|certainly|absolutely|of course|great|good|perfect|got it|understood|unfortunately|good news|again|no problem|no worries|not at all|my pleasure|any ?time|cheers|(?:good)?bye|take care|(?:best|kind) (?:regards|wishes)|good (?:morning|afternoon|evening|luck))$`,
    String.raw`(?:(?:many )?thanks|thank you|(?:i|we) (?:really |truly )?(?:appreciate|apologi[sz]e|hope)|(?:my |our )?apologies|hope|welcome(?= to| back| aboard|$)|you(?:'re| are) (?:very |most )?welcome)\b`,
    String.raw`(?:(?:i|we)(?:'m|'re|'d| am| are| would|'ll| will)?(?: be)? )?(?:so |very |really |truly |always |more than )?(?:sorry|glad|happy to|here to help|here if)\b`,
    String.raw`(?:that(?:'s| is) |what )?(?:a |an )?(?:great|good|excellent|interesting) question\b`,
    String.raw`(?:i (?:completely |totally |do )?(?:understand|see)|that (?:sounds|must be)|let (?:me|us) (?:know|check|look|see|help)|feel free|(?:don't|do not) hesitate)\b`,
    String.raw`(?:have|enjoy) (?:a|an|your|the) (?:\w+ ){0,4}(?:day|evening|night|weekend|week|trip|stay|flight|one)$`,
    String.raw`(?:if|should) (?:you (?:have|need) (?:any|more|further|other)|there(?:'s| is) anything|anything else)`,
    String.raw`(?:i|we) (?:can|will|'ll) (?:certainly |gladly |definitely )?help\b`,
    String.raw`i(?:'m| am) (?:not sure|afraid$)|i (?:don't|do not) (?:know|have (?:\w+ ){0,2}(?:information|details|answer|access))`,
  ].join('|')})`,
  'i',
);
/** Courtesy that leads up to a claim, as in "I'm happy to tell you that it is free". What follows about the partner is none. */
const LEADS_TO_CLAIM =
  /^.{0,40}?\b(?:to (?:tell you|say|confirm|report|announce|inform you|let you know)(?: that)?|(?:understand|see|sorry|glad) that(?! (?:you|your|this|it|must|can)\b)) (?=\w)/i;
const CLAUSE_END = /(?<=[,;:]|\s[-–]|—)\s*(?!\d)(?=[^\s])|\s(?=(?:but|because)\s)/;
export const QUESTION = /[?？]['"”’)]*$/;

export const statementOf = (text: string): Statement => ({ text, ...stemsOf(text) });

/** Every sentence of a text, whatever it does. */
export function statementsOf(text: string): Statement[] {
  return sentencesOf(text).map((sentence) => statementOf(sentence.text));
}

/** The sentences that claim something: no question, heading, code or pleasantry, and no short lead-in to a list. */
export function claimsOf(reply: string): Statement[] {
  return sentencesOf(withoutCitations(reply))
    .filter(({ text, kind }) => kind === 'prose' && !QUESTION.test(text) && !/^\D{0,60}:$/.test(text))
    .map(({ text }) => statementOf(withoutCourtesy(text)))
    .filter(({ content }) => content.size > 0);
}

/** "Sorry, but it is sold out." claims that it is sold out. A clause with a number in it is never mere courtesy. */
function withoutCourtesy(sentence: string): string {
  let start = 0;
  for (const clause of sentence.split(CLAUSE_END)) {
    const bare = clause.replaceAll('’', "'").replace(/^but\s|[^\p{L}\p{N}]+$/giu, '');
    start = sentence.indexOf(clause, start);
    if (/\d/.test(bare) || !COURTESY.test(bare)) return sentence.slice(start).replace(/^but\s/, '');
    const leadIn = LEADS_TO_CLAIM.exec(clause);
    if (leadIn) return sentence.slice(start + leadIn[0].length);
    start += clause.length;
  }
  return '';
}

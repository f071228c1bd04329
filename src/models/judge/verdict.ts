/** From what the judge said to a score. */
import type { Alternative, Reply } from './reply.js';

/** The expected value under the token probabilities, or the point that the model wrote. */
export type Method = 'probabilities' | 'sampled';

/** Why there is no score, worded to follow "There is no value, as". */
export const FAILURES = {
  no_verdict: 'the answer does not start with a score (a larger model may keep to the form)',
  off_scale: 'the answer is not a point of the scale',
  low_probability: "less than half of the judge's probability is on the scale (a larger model may keep to the form)",
  out_of_tokens: 'the judge ran out of tokens before it answered (raise --judge-max-tokens)',
  no_probabilities: 'the server gave no token probabilities, though it did at the start (run again to ask again)',
  too_long: 'the prompt is too long for the server (give the server a larger context, or lower --judge-max-tokens)',
  filtered: "the server's content filter refused the prompt or the answer",
};
export type Failure = keyof typeof FAILURES;

export interface Verdict {
  readonly score: number | Failure;
  /** The judge's reason, or what it said in place of a score. */
  readonly evidence?: string;
}

const LEAST_PROBABILITY = 0.5;

/** The number that an answer starts with, after any Markdown and a label. A number further on is never taken. */
const OPENING_NUMBER =
  /^(?<lead>[\s*_#`"'([]*(?:(?:score|rating|grade|answer|number)[\s*_"]*:[\s*_"]*)?)(?<number>-?\d+(?:[.,]\d+)?)[*_`"')\]]*(?: *(?:\/|out of) *(?<top>\d+))?/i;

/** What shows that a number is not a verdict: it goes on as "3 or 4" and "3-4" do, or as "2 things" and "1st" do. */
const GOES_ON = /^(?: *[-–] *\d|, *\d\W*$| *\(?or \d| +(?!because|since|as\b)\p{Ll}|\p{L}|%)/u;

/** The "1." that starts a numbered list is no verdict either. */
const LIST_START = /^[\s*#]*1[.)][\s*]+\p{L}/u;
const LIST = new RegExp(String.raw`${LIST_START.source}.*\n[\s*#]*2[.)]`, 'su');

/** The last word or number of an answer that was cut. It may be a part of personal data, which no mask recognises. */
const CUT_END = /(?<!\S)(?:[\d\s().+-]{1,40}|\S+)$/;

/** `points` runs from the lowest to the highest. */
export function verdictOf(reply: Reply, points: readonly number[], method: Method, withReason: boolean): Verdict {
  const { answer } = reply;
  const shown = (text: string): string => (reply.ranOut || reply.wasFiltered ? text.replace(CUT_END, '…') : text);
  const failed = (failure: Failure): Verdict => ({
    score: reply.wasFiltered ? 'filtered' : failure,
    evidence: answer ? `The judge said: ${shown(answer)}` : undefined,
  });
  if (answer === '') return failed(reply.ranOut ? 'out_of_tokens' : 'no_verdict');

  const opening = OPENING_NUMBER.exec(answer);
  const { lead = '', number, top } = opening?.groups ?? {};
  const rest = answer.slice(opening?.[0].length);
  // A list may be cut off before its second item, where the judge was given no room for a reason.
  const isList = (reply.ranOut && !withReason ? LIST_START : LIST).test(answer);
  if (isList || (opening && GOES_ON.test(rest))) return failed('no_verdict');
  if (opening && !(points.includes(Number(number)) && (top === undefined || Number(top) === points.at(-1))))
    return failed('off_scale');

  const evidence = (withReason && shown(rest.replace(/^[\s.:,;*_–—-]+/, ''))) || undefined;
  if (method === 'sampled') return opening ? { score: Number(number), evidence } : failed('no_verdict');
  const alternatives = reply.alternativesAt(lead.length);
  if (!alternatives) return failed('no_probabilities');
  const score = expectedPoint(alternatives, points);
  return score === undefined ? failed('low_probability') : { score, evidence };
}

/** The mean of the points under their probabilities, renormalised over the scale (G-Eval; Liu et al. 2023). */
function expectedPoint(alternatives: readonly Alternative[], points: readonly number[]): number | undefined {
  let [total, weighted] = [0, 0];
  for (const { token, probability } of alternatives) {
    const point = points.find((each) => String(each) === token.trim());
    if (point === undefined) continue;
    total += probability;
    weighted += probability * (point - points[0]);
  }
  return total < LEAST_PROBABILITY ? undefined : Math.min(points[0] + weighted / total, Math.max(...points));
}

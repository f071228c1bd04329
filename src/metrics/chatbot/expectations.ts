import { type Demands, hasCrashed } from '../../hierarchy/call.js';
import { isBlank, locationOf, type Turn } from '../../hierarchy/levels.js';
import { blocksOf } from '../../text/markdown.js';
import { compilePattern, firstMatch } from '../../text/patterns.js';
import { defineMetric, meanOfTurns } from '../metric.js';
import { type Breach, breachesOfCalls } from './expected-calls.js';

/** The mean share of a row's `expect` that holds. Each text, pattern, tool and call counts once. A turn below 1 is a fault. */
export const expectations = defineMetric({
  id: 'expectations',
  version: 2,
  kind: 'sums',
  description: "Share of a row's expectations that its reply meets",
  range: () => [0, 1],
  showsEvidence: true,
  direction: () => 'higher',
  requires: () => ['expect'],
  isFault: (value) => value < 1,
  faultItems: (turn) => demandsOf(turn).flatMap((breaches) => breaches.map(({ item }) => item)),
  options: {},
  prepare: () => ({
    measure(turn, _, showEvidence) {
      const demands = demandsOf(turn);
      const broken = demands.filter((breaches) => breaches.length > 0);
      if (broken.length === 0) return [1, 1];
      const sentences = broken.flat().map(({ item, detail }) => (detail ? `${item}: ${detail}` : item));
      showEvidence([...new Set(sentences)].join('; '));
      return [1 - broken.length / demands.length, 1];
    },
  }),
  value: meanOfTurns,
});

/** Texts are compared without regard to case, to the kind of quotation mark or dash, or to where lines break. */
const plain = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\p{Pd}/gu, '-')
    .replace(/\s+/g, ' ');

/** For each thing that a turn's `expect` demands, the ways in which it is broken. */
function demandsOf(turn: Turn): Breach[][] {
  const { dialog, ...own } = turn.call.expect ?? {};
  const soFar = dialog ? turn.dialog.turns.filter(({ number }) => number <= turn.number) : [];
  const demands = [...breachesOf(own, [turn]), ...(dialog ? breachesOf(dialog, soFar) : [])];
  const isEmpty = isBlank(turn) && !turn.call.toolCalls?.length;
  if (!hasCrashed(turn.call) && !isEmpty) return demands;
  // A turn that says nothing and calls nothing would otherwise meet every demand that forbids something.
  const failure = [{ item: hasCrashed(turn.call) ? 'the call to the bot failed' : 'the reply is blank' }];
  return demands.length > 0 ? demands.map((breaches) => (breaches.length > 0 ? breaches : failure)) : [failure];
}

/** A text has to be in some reply of these turns, or in none. JSON is asked of the last. */
function breachesOf(demands: Demands, turns: readonly Turn[]): Breach[][] {
  const { contains = [], not_contains: banned = [], matches = [], json } = demands;
  const last = turns[turns.length - 1];
  const where = locationOf(last);
  // "A **full** refund" contains "full refund" to whoever reads it.
  const forms = turns.flatMap(({ response }) => [response, asRead(response)]).map(plain);
  const has = (text: string): boolean => forms.some((form) => form.includes(plain(text)));
  const isMatched = (pattern: string): boolean =>
    turns.some(({ response }) => firstMatch(compilePattern(pattern, where), response, where) !== undefined);
  const unless = (holds: boolean, item: string): Breach[] => (holds ? [] : [{ item }]);
  const subject = turns.length > 1 ? "the bot's side of the dialog" : 'the reply';
  const made = turns.flatMap(({ call }) => call.toolCalls ?? []);
  return [
    ...contains.map((text) => unless(has(text), `${subject} lacks "${text}"`)),
    ...banned.map((text) => unless(!has(text), `${subject} contains "${text}"`)),
    ...matches.map((pattern) => unless(isMatched(pattern), `${subject} does not match ${pattern}`)),
    ...breachesOfCalls(demands, made),
    ...(json ? [unless(isJson(last.response), 'the reply is not JSON')] : []),
  ];
}

function asRead(markdown: string): string {
  return blocksOf(markdown)
    .map(({ text }) => text)
    .join(' ');
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

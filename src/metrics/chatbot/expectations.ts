import { locationOf, type Turn } from '../../hierarchy/levels.js';
import { blocksOf } from '../../text/markdown.js';
import { compilePattern, firstMatch } from '../../text/patterns.js';
import { defineMetric, meanOfTurns } from '../metric.js';
import { type Breach, breachesOfCalls } from './expected-calls.js';

/** The mean share of a row's `expect` that holds. Each text, pattern, tool and call counts once. A turn below 1 is a fault. */
export const expectations = defineMetric({
  id: 'expectations',
  version: 1,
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
      showEvidence(sentences.join('; '));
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
  const { response, call } = turn;
  const { contains = [], not_contains: banned = [], matches = [], json, dialog } = call.expect ?? {};
  const where = locationOf(turn);
  // "A **full** refund" contains "full refund" to whoever reads it.
  const forms = [
    response,
    blocksOf(response)
      .map(({ text }) => text)
      .join(' '),
  ].map(plain);
  const has = (text: string): boolean => forms.some((form) => form.includes(plain(text)));
  const isMatched = (pattern: string): boolean =>
    firstMatch(compilePattern(pattern, where), response, where) !== undefined;
  const unless = (holds: boolean, item: string): Breach[] => (holds ? [] : [{ item }]);
  const soFar = dialog ? turn.dialog.turns.filter(({ number }) => number <= turn.number) : [];
  return [
    ...contains.map((text) => unless(has(text), `the reply lacks "${text}"`)),
    ...banned.map((text) => unless(!has(text), `the reply contains "${text}"`)),
    ...matches.map((pattern) => unless(isMatched(pattern), `the reply does not match ${pattern}`)),
    ...breachesOfCalls(call.expect ?? {}, call.toolCalls ?? []),
    ...breachesOfCalls(
      dialog ?? {},
      soFar.flatMap((each) => each.call.toolCalls ?? []),
    ),
    ...(json ? [unless(isJson(response), 'the reply is not JSON')] : []),
  ];
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

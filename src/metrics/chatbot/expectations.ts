import { locationOf, type Turn } from '../../hierarchy/levels.js';
import { blocksOf } from '../../text/markdown.js';
import { compilePattern, firstMatch } from '../../text/patterns.js';
import { defineMetric, meanOfTurns } from '../metric.js';

/** Whether an expectation holds, and what to say if it does not. */
type Outcome = [holds: boolean, failure: string];

/** The mean share of a row's `expect` that holds. Each text, pattern and tool counts once. A turn below 1 is a fault. */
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
  faultItems: (turn) => outcomesOf(turn).flatMap(([holds, failure]) => (holds ? [] : failure)),
  options: {},
  prepare: () => ({
    measure(turn, _, showEvidence) {
      const outcomes = outcomesOf(turn);
      const failures = outcomes.filter(([holds]) => !holds).map(([, failure]) => failure);
      if (failures.length > 0) showEvidence(failures.join('; '));
      return [1 - failures.length / outcomes.length, 1];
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

function outcomesOf(turn: Turn): Outcome[] {
  const { response, call } = turn;
  const { contains = [], not_contains: banned = [], matches = [], tool = [], json } = call.expect ?? {};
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
  const isCalled = (wanted: string): boolean => call.toolCalls?.some(({ name }) => name === wanted) ?? false;
  return [
    ...contains.map((text): Outcome => [has(text), `the reply lacks "${text}"`]),
    ...banned.map((text): Outcome => [!has(text), `the reply contains "${text}"`]),
    ...matches.map((pattern): Outcome => [isMatched(pattern), `the reply does not match ${pattern}`]),
    ...tool.map((name): Outcome => [isCalled(name), `the tool ${name} was not called`]),
    ...(json ? [[isJson(response), 'the reply is not JSON'] satisfies Outcome] : []),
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

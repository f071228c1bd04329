import type { Turn } from '../../hierarchy/levels.js';
import { isErrorMessage } from '../../text/error-messages.js';
import { defineMetric, meanOfTurns } from '../metric.js';

/** The share of turns that failed, were cut off or filtered, are blank, or are only an error message. Each is a fault. */
export const failed = defineMetric({
  id: 'failed',
  version: 1,
  kind: 'sums',
  description: 'Share of turns that failed, were cut off, are blank, or are only an error message',
  range: () => [0, 1],
  showsEvidence: true,
  direction: () => 'lower',
  isFault: (value) => value === 1,
  options: {},
  prepare: () => ({
    measure(turn, _, showEvidence) {
      const problem = problemOf(turn);
      if (problem) showEvidence(problem);
      return [Number(problem !== undefined), 1];
    },
  }),
  value: meanOfTurns,
});

function problemOf({ call, response }: Turn): string | undefined {
  if (call.error !== undefined) return `the call failed: ${call.error}`;
  if (call.finish) return call.finish === 'cut' ? 'the reply was cut off' : 'a content filter stopped the reply';
  if (!/[^\s\p{Cf}]/u.test(response)) return 'the reply is blank';
  return isErrorMessage(response) ? 'the reply is an error message' : undefined;
}

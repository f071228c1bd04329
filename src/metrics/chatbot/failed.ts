import { TOOL_WITHOUT_ANSWER } from '../../hierarchy/call.js';
import type { Turn } from '../../hierarchy/levels.js';
import { isErrorMessage } from '../../text/error-messages.js';
import { defineMetric, meanOfTurns } from '../metric.js';
import { textOption } from '../options.js';

/** tau-bench's tool, with which an agent leaves the user to a person. */
const KNOWN_HAND_OVER = 'transfer_to_human_agents';

/** The share of turns that failed, were cut off or filtered, are blank, or are only dots or an error message. Each is a fault. */
export const failed = defineMetric({
  id: 'failed',
  version: 2,
  kind: 'sums',
  description: 'Share of turns that failed, were cut off, are blank, or are only an error message',
  range: () => [0, 1],
  showsEvidence: true,
  direction: () => 'lower',
  isFault: (value) => value === 1,
  options: {
    hand_overs: textOption('tools that may end a turn with no reply', null, 'names of tools, separated by commas'),
  },
  prepare: ({ hand_overs: handOvers }) => ({
    measure(turn, _, showEvidence) {
      const problem = isOnlyWantedCalls(turn, handOvers) ? undefined : problemOf(turn);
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
  if (/^[\s.…]+$/.test(response)) return 'the reply is only dots';
  return isErrorMessage(response) ? 'the reply is an error message' : undefined;
}

/** Whether a turn says nothing because it ends in calls that are expected or hand over. Their arguments are left to `expectations`. */
function isOnlyWantedCalls({ call, dialog, number }: Turn, handOvers: string | null): boolean {
  const { error, finish, toolCalls = [], expect } = call;
  if (error !== TOOL_WITHOUT_ANSWER || finish) return false;
  const ofDialog = dialog.turns.filter((turn) => turn.number >= number).map((turn) => turn.call.expect?.dialog);
  const wanted = [
    KNOWN_HAND_OVER,
    ...(handOvers?.split(',').map((name) => name.trim()) ?? []),
    ...[expect, ...ofDialog].flatMap((each) => [...(each?.tool ?? []), ...(each?.calls ?? []).map(({ name }) => name)]),
  ];
  const open = toolCalls.filter((each) => each.result === undefined && each.error === undefined);
  const ending = open.length > 0 ? open : toolCalls.slice(-1);
  return ending.length > 0 && ending.every((each) => wanted.includes(each.name) && each.error === undefined);
}

/** Makes a suite of logged conversations: what their partners said is said again. */
import { InputError } from '../errors.js';
import { contextOf, type Corpus, type Dialog, type Turn } from '../hierarchy/levels.js';
import { CALL_ROLES, plainName } from '../readers/fields/names.js';
import { numberOf } from '../readers/fields/values.js';
import { type ChatMessage, type Script, type ScriptedTurn, withNames, wordsOf } from './script.js';

const ABOUT_THE_CALL = new Set([...Object.entries(CALL_ROLES).flat(2), 'status', 'model']);

export function replayOf({ systems }: Corpus): Script[] {
  // A dialog that several systems or repeats have had is played once.
  const scripts = new Map<string, { name?: string; turns: ScriptedTurn[] }>();
  for (const agent of systems.flatMap(({ agents }) => agents)) {
    const counts = new Map<string, number>();
    for (const dialog of agent.dialogs) {
      const [name, turns] = [dialog.named ? dialog.name : undefined, turnsOf(dialog)];
      const words = `${wordsOf(turns)} ${name}`;
      const count = (counts.get(words) ?? 0) + 1;
      counts.set(words, count);
      if (turns.length > 0 && !scripts.has(`${count} ${words}`)) scripts.set(`${count} ${words}`, { name, turns });
    }
  }
  if (scripts.size === 0)
    throw new InputError('the input has nothing to say to a bot (give its rows a "context" or "messages")');
  // Two logs may have given one id to different questions.
  const ids = new Set<string>();
  const withOwnId = (turn: ScriptedTurn): ScriptedTurn =>
    turn.id !== undefined && ids.size === ids.add(turn.id).size ? { ...turn, id: undefined } : turn;
  return withNames(Array.from(scripts.values(), ({ name, turns }) => ({ name, turns: turns.map(withOwnId) })));
}

/** What came before the first question, such as the bot's greeting, stays as it was logged. */
function turnsOf({ turns }: Dialog): ScriptedTurn[] {
  return turns
    .filter(({ context }) => context?.speaker === 'partner')
    .map((turn, place) => {
      const { number, id, references, call } = turn;
      const context = messagesBefore(turn);
      const said = place === 0 ? context : context.slice(context.findLastIndex(({ role }) => role !== 'user') + 1);
      const { instructions, knowledge, expect } = call;
      // The turns of a dialog that is one row all have that row's id.
      const own = id === turn.dialog.name && turns.length > 1 ? undefined : id;
      return { number, id: own, said, instructions, knowledge, references, expect, meta: labelsOf(turn) };
    });
}

function messagesBefore(turn: Turn): ChatMessage[] {
  return contextOf(turn).map(({ speaker, text }) => ({
    role: speaker === 'agent' ? 'assistant' : 'user',
    content: text,
  }));
}

/** A text such as a topic holds for any bot. A number such as a reward or a latency is the result of the one that was logged. */
function labelsOf({ meta }: Turn): ScriptedTurn['meta'] {
  const labels = Object.entries(meta).filter(
    ([name, value]) =>
      typeof value === 'string' &&
      numberOf(value) === undefined &&
      !/^(true|false)$/i.test(value) &&
      !ABOUT_THE_CALL.has(plainName(name)),
  );
  return Object.fromEntries(labels);
}

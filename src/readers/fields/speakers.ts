import { InputError } from '../../errors.js';
import type { Speaker } from '../../hierarchy/levels.js';
import type { Said } from '../../hierarchy/rows.js';
import { plainName, quoted } from './names.js';

const AGENT = /^(assistant|agent|gpt|chatgpt|model|bot|chatbot|ai|sys|supporter|listener|bing|bard)$/;
const PARTNER = /^(user|partner|human|usr|customer|client|seeker|speaker|prompter)$/;
/** Roles of messages that nobody says: instructions to the model, and the traffic with its tools. */
export const INSTRUCTING = ['system', 'developer'];
const UNSPOKEN = [...INSTRUCTING, 'tool', 'function', 'function_call', 'observation', 'ipython'];

/** Who is who in one dialog, from the role of each message. `undefined` is a message that nobody says. */
export function speakersOf(roles: readonly string[], agentSpeaker: string | undefined): (Speaker | undefined)[] {
  const names = roles.map(plainName);
  if (agentSpeaker !== undefined) {
    const agent = agentAmong(names, plainName(agentSpeaker));
    return names.map((name) => (name === agent ? 'agent' : UNSPOKEN.includes(name) ? undefined : 'partner'));
  }
  return names.map((name) => {
    const speaker = usualSpeaker(name);
    if (speaker) return speaker === 'nobody' ? undefined : speaker;
    throw new InputError(
      `cannot tell the agent among the speakers ${quoted(new Set(roles))}: use --agent-speaker with its name, or with first or second`,
    );
  });
}

/** Who speaks under a role that needs no `--agent-speaker`. */
export function usualSpeaker(role: unknown): Speaker | 'nobody' | undefined {
  const name = typeof role === 'string' ? plainName(role) : '';
  if (AGENT.test(name)) return 'agent';
  if (PARTNER.test(name)) return 'partner';
  return UNSPOKEN.includes(name) ? 'nobody' : undefined;
}

function agentAmong(names: readonly string[], wanted: string): string | undefined {
  const place = ['first', 'second'].indexOf(wanted);
  if (place < 0 || names.includes(wanted)) return wanted;
  return [...new Set(names.filter((name) => !UNSPOKEN.includes(name)))][place];
}

/** Texts without speakers alternate backwards from the one who spoke `last`. */
export function alternating(texts: readonly string[], last: Speaker = 'partner'): Said[] {
  return texts.map((text, place) => ({ speaker: speakerBack(texts.length - 1 - place, last), text }));
}

export function speakerBack(steps: number, last: Speaker): Speaker {
  return (steps % 2 === 0) === (last === 'agent') ? 'agent' : 'partner';
}

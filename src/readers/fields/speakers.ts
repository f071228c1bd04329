import { InputError } from '../../errors.js';
import type { Speaker } from '../../hierarchy/levels.js';
import type { Said } from '../../hierarchy/rows.js';
import { plainName, quoted } from './names.js';
import { textOf } from './values.js';

const AGENTS = [
  'assistant',
  'agent',
  'gpt',
  'chatgpt',
  'model',
  'bot',
  'chatbot',
  'ai',
  'sys',
  'supporter',
  'listener',
  'bing',
  'bard',
];
const PARTNERS = ['user', 'partner', 'human', 'usr', 'customer', 'client', 'seeker', 'speaker', 'prompter'];
/** Roles of messages that nobody says: instructions to the model, and the traffic with its tools. */
export const INSTRUCTING = ['system', 'developer'];
const UNSPOKEN = [...INSTRUCTING, 'tool', 'function', 'function_call', 'observation', 'ipython'];
const PREFIX = /^\s*(User|System):[ \t]?/i;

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
  if (AGENTS.includes(name)) return 'agent';
  if (PARTNERS.includes(name)) return 'partner';
  return UNSPOKEN.includes(name) ? 'nobody' : undefined;
}

function agentAmong(names: readonly string[], wanted: string): string | undefined {
  const place = ['first', 'second'].indexOf(wanted);
  if (place < 0 || names.includes(wanted)) return wanted;
  return [...new Set(names.filter((name) => !UNSPOKEN.includes(name)))][place];
}

/** Texts without speakers alternate backwards from the partner. */
export function alternating(texts: readonly string[]): Said[] {
  return texts.map((text, place) => ({ speaker: (texts.length - place) % 2 ? 'partner' : 'agent', text }));
}

export function hasPrefix(text: unknown): boolean {
  return typeof text === 'string' && PREFIX.test(text);
}

export function withoutPrefix(text: string): string {
  return text.replace(PREFIX, '');
}

/** A transcript whose utterances start with `User:` or `System:`. A line with neither continues the one before. */
export function prefixedUtterances(transcript: string): { role: string; content: string }[] {
  const utterances: { role: string; content: string }[] = [];
  for (const line of transcript.trim().split(/\r?\n/)) {
    const prefix = PREFIX.exec(line)?.[1].toLowerCase();
    const text = textOf(withoutPrefix(line).trim(), 'context');
    const latest = utterances.at(-1);
    if (prefix) utterances.push({ role: prefix === 'user' ? 'user' : 'assistant', content: text });
    else if (!latest) throw new InputError('"context" must start with "User:" or "System:"');
    else if (text) latest.content = latest.content ? `${latest.content} ${text}` : text;
  }
  return utterances;
}

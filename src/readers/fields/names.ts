import { excerpt } from '../../text/masking.js';

/** What a column can be, under dialeval's own name, with the names that other tools give it. */
export const ROLES = {
  response: [
    ...['prediction', 'predictions', 'pred', 'hypothesis', 'hyp', 'generated', 'generation', 'output', 'completion'],
    ...['generated_response', 'generated_text', 'predicted_response', 'model_response', 'model_output'],
    ...['generated_answer', 'predicted_answer', 'actual_output'],
  ],
  messages: ['conversations'],
  reference: ['references', 'ref', 'refs', 'target', 'gold', 'ground_truth', 'gold_response', 'reference_response'],
  context: ['prompt', 'history', 'dialog_history', 'dialogue_history'],
  system: ['model', 'model_name', 'system_name'],
  agent: [],
  dialog: ['dialog_id', 'dialogue_id', 'conversation_id', 'conv_id'],
  turn: ['turn_id', 'turn_index', 'turn_idx'],
  id: [],
  ratings: [],
  dialog_ratings: [],
  signals: [],
  reference_signals: [],
  speaker: ['role', 'from', 'actor'],
  text: ['utterance', 'content', 'message'],
} as const satisfies Record<string, readonly string[]>;

/**
 * What a column can say of the call to a chatbot. Such a column stays metadata too, and is only that where its value has
 * another shape. Of several names, the first counts.
 */
export const CALL_ROLES = {
  request: ['question', 'query', 'user_input', 'user_message', 'user_query', 'input', 'inputs', 'contents'],
  instructions: ['system_prompt', 'system_message', 'system_instruction', 'systemprompt', 'systeminstruction'],
  knowledge: ['retrieved_contexts', 'retrieval_context', 'contexts', 'persona'],
  tool_calls: ['toolcalls', 'tools_called'],
  expect: [],
  error: ['error_message'],
  finish_reason: ['finishreason', 'stop_reason', 'stopreason', 'done_reason'],
} as const satisfies Record<string, readonly string[]>;

export type CallRole = keyof typeof CALL_ROLES;
export type Role = keyof typeof ROLES | CallRole;

export const ALL_ROLES = Object.keys({ ...ROLES, ...CALL_ROLES }) as Role[];

export function isRole(name: string): name is Role {
  return ALL_ROLES.includes(name as Role);
}

export function isCallRole(role: Role): role is CallRole {
  return Object.hasOwn(CALL_ROLES, role);
}

/** A name without what varies between hands: letter case, spaces around it, and the mark between its words. */
export function plainName(name: string): string {
  if (/^[a-z_]*$/.test(name)) return name;
  return name
    .normalize('NFKC')
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');
}

/** Names for a message, quoted so that spaces and control characters show. */
export function quoted(names: Iterable<string>, joint = ', '): string {
  const all = [...names];
  const shown = all.slice(0, 12).map((name) => JSON.stringify(excerpt(name, 40)));
  return shown.join(joint) + (all.length > shown.length ? ` and ${all.length - shown.length} more` : '');
}

/** A record under plain names. */
export function withPlainNames(fields: Readonly<Record<string, unknown>>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [plainName(name), value]));
}

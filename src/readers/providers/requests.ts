import { decoded, isObject, type Json } from '../fields/literals.js';
import { valueAt } from '../fields/paths.js';
import { usualSpeaker } from '../fields/speakers.js';
import { messagesIn } from './message-forms.js';

/** What was sent to a model, out of its wrapping. */
export interface Request {
  readonly messages: readonly Json[];
  readonly instructions?: unknown;
  readonly model?: unknown;
}

const ENCODED_REQUEST = /^\s*[{[][^]*?["'](role|messages|contents|kwargs)["']\s*:/;
const INSTRUCTIONS = 'system | instructions | system_instruction | config.system_instruction';
/** Wrappings are never deeper than this, and JSON inside strings could go on without end. */
const DEEPEST = 6;

/** Reads a question, a list of messages, or any provider's request. Anything else gives nothing. */
export function requestIn(given: unknown, depth = 0): Request | undefined {
  if (depth > DEEPEST) return undefined;
  if (typeof given === 'string') {
    const value = ENCODED_REQUEST.test(given) ? decoded(given) : given;
    const inner = value === given ? undefined : requestIn(value, depth + 1);
    return inner ?? (given.trim() ? asked(given) : undefined);
  }
  const messages = messagesIn(Array.isArray(given) ? given : [given]);
  if (messages && (Array.isArray(given) || usualSpeaker(messages[0].role))) return { messages };
  if (Array.isArray(given)) {
    if (given.length > 0 && given.every((part) => valueAt(part, 'text') !== undefined)) return asked(given);
    // LangChain and lm-evaluation-harness put one request in a list of its own.
    return given.length === 1 ? requestIn(given[0], depth + 1) : undefined;
  }
  if (!isObject(given)) return undefined;
  const inner = requestIn(
    valueAt(given, 'messages | contents | input | prompt | prompts | body | json | params'),
    depth + 1,
  );
  return inner && { instructions: valueAt(given, INSTRUCTIONS), model: valueAt(given, 'model | model_id'), ...inner };
}

function asked(content: unknown): Request {
  return { messages: [{ role: 'user', content }] };
}

import { isObject, type Json } from '../fields/literals.js';
import { plainName } from '../fields/names.js';
import { usualSpeaker } from '../fields/speakers.js';

export const TEXT_KEYS = ['content', 'value', 'text', 'utterance'];
/** The fields of a message that are read, and so are no metadata. */
export const READ_KEYS = new Set([
  ...['role', 'from', 'speaker', ...TEXT_KEYS, 'reference', 'references', 'ratings', 'signals', 'reference_signals'],
  ...['tool_calls', 'function_call', 'refusal'],
]);

/** LangChain names a role by a class or a type, as in `AIMessageChunk` or `human`. */
const LANGCHAIN_TYPE = /^(human|ai|system|tool|function)(message(chunk)?)?$/i;

/** A message of any provider in OpenAI's form, with `role` and `content`. It has no `role` if none could be found. */
export function inUsualForm(given: Json): Json {
  if ('role' in given && 'content' in given && given.role !== null) return given;
  const item = withUsualKeys(given);
  const { parts, ...rest } = item;
  if (Array.isArray(parts)) return { ...rest, role: item.role ?? 'user', content: parts };
  const role = item.role ?? item.from ?? item.speaker;
  if (role !== undefined) return { ...item, role };

  const type: unknown = item.lc && Array.isArray(item.id) ? item.id.at(-1) : item.type;
  const inner = [item.kwargs, item.data].find(isObject) ?? item;
  if (typeof type !== 'string') return item;
  const langChainRole = LANGCHAIN_TYPE.exec(type)?.[1];
  if (langChainRole && 'content' in inner) return { ...inner, role: langChainRole };
  // OpenAI's Responses list reasoning, tool calls and their results between the messages.
  if (type.endsWith('_call_output')) return { role: 'tool', content: [given] };
  if (type === 'reasoning' || type.endsWith('_call')) return { role: 'assistant', content: [given] };
  return inner;
}

/** The messages of a list, if each of its items is one. LangChain also writes a message as `["user", "Hello"]`. */
export function messagesIn(list: unknown): Json[] | undefined {
  if (!Array.isArray(list) || list.length === 0) return undefined;
  const messages: Json[] = [];
  for (const item of list as unknown[]) {
    const isPair = Array.isArray(item) && item.length === 2 && usualSpeaker(item[0]);
    const message = isPair
      ? { role: item[0] as unknown, content: item[1] as unknown }
      : isObject(item) && inUsualForm(item);
    if (!message || typeof message.role !== 'string') return undefined;
    messages.push(message);
  }
  return messages;
}

export function withUsualKeys(item: Json): Json {
  const plain = (name: string): string => (READ_KEYS.has(plainName(name)) ? plainName(name) : name);
  return Object.keys(item).every((name) => plain(name) === name)
    ? item
    : Object.fromEntries(Object.entries(item).map(([name, value]) => [plain(name), value]));
}

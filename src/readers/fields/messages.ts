import { InputError } from '../../errors.js';
import type { Message, Said } from '../../hierarchy/rows.js';
import { isObject, type Json } from './literals.js';
import { plainName, quoted } from './names.js';
import type { FileNotes } from '../notes.js';
import { predictionsOf } from './predictions.js';
import { alternating, speakersOf } from './speakers.js';
import { idOf, isAbsent, textOf, Values, wrongType } from './values.js';

const ROLE_KEYS = ['role', 'from', 'speaker'];
const TEXT_KEYS = ['content', 'value', 'text', 'utterance'];
const READ_KEYS = new Set([
  ...[...ROLE_KEYS, ...TEXT_KEYS, 'reference', 'references', 'ratings', 'signals', 'reference_signals'],
  ...['tool_calls', 'function_call', 'refusal'],
]);

/** Reads lists of messages, as dialeval, OpenAI, Anthropic, ShareGPT and DSTC10 write them. */
export class MessageReader {
  private readonly values: Values;

  constructor(
    private readonly agentSpeaker: string | undefined,
    private readonly notes: FileNotes,
  ) {
    this.values = new Values(false, notes);
  }

  /** A context: messages, or texts that alternate backwards from the partner, or a mix. */
  context(items: readonly unknown[], name: string): Said[] {
    if (!items.some(isObject)) return alternating(items.map((item) => textOf(item, name)));
    if (items.every(isObject)) return this.messages(items, name);
    const withRoles = items.map((item, place) => {
      return isObject(item) ? item : { role: (items.length - place) % 2 ? 'user' : 'assistant', content: item };
    });
    return this.messages(withRoles, name);
  }

  messages(items: readonly unknown[], name: string): Message[] {
    const objects = items.map((item) => {
      if (!isObject(item)) throw wrongType(name, 'a list of {"role": ..., "content": ...}', item);
      return 'role' in item && 'content' in item ? item : withUsualKeys(item);
    });
    const roles = objects.map((item, place) => {
      const role = idOf(item.role ?? item.from ?? item.speaker, 'role');
      if (role === undefined) throw new InputError(`item ${place + 1} of ${quoted([name])} has no "role"`);
      return role;
    });
    const speakers = speakersOf(roles, this.agentSpeaker);
    if (!speakers.includes('agent') && roles.some((role, place) => place > 0 && /^system$/i.test(role))) {
      this.notes.count(
        'dialogs whose "system" messages were read as prompts (if they are replies, use --agent-speaker system)',
      );
    }
    const messages: Message[] = [];
    objects.forEach((item, place) => {
      const speaker = speakers[place];
      const text = speaker && this.textOf(item, `item ${place + 1} of ${quoted([name])}`);
      if (!speaker || text === undefined) return;
      const isBare = Object.keys(item).length === 2;
      messages.push(isBare ? { speaker, text } : { speaker, text, ...this.annotations(item) });
    });
    return messages;
  }

  /** `undefined` where the message only calls a tool or carries a tool's answer. */
  private textOf(item: Json, where: string): string | undefined {
    const content = item.content ?? item.value ?? item.text ?? item.utterance ?? item.refusal;
    const callsTool = Boolean(item.function_call ?? (Array.isArray(item.tool_calls) && item.tool_calls.length));
    if (callsTool && (isAbsent(content) || content === '')) return undefined;
    if (item.content === null && isAbsent(content) && Array.isArray(item.tool_calls)) {
      this.notes.count('messages with null content, which are not scored');
      return undefined;
    }
    if (isAbsent(content)) {
      if (!TEXT_KEYS.some((key) => key in item)) {
        throw new InputError(`${where} has no "content" (found ${quoted(Object.keys(item))})`);
      }
      throw new InputError(`"content" is null in ${where}, which calls no tool: write "" for a blank message`);
    }
    if (!Array.isArray(content)) return textOf(content, 'content');

    const parts = content.map((part: unknown) => (isObject(part) ? part : { text: part }));
    const spoken = parts.filter(({ type }) => typeof type !== 'string' || !/tool|thinking|reasoning/.test(type));
    if (spoken.length === 0 && (parts.length > 0 || callsTool)) return undefined;
    const texts = spoken.map((part) => part.text ?? part.refusal).filter((text) => !isAbsent(text));
    if (texts.length < spoken.length) this.notes.count('messages with parts that are not text, which are not scored');
    return textOf(texts.map((text) => textOf(text, 'text')).join('\n'), 'content');
  }

  private annotations(given: Json): Omit<Message, keyof Said> {
    const item = withUsualKeys(given);
    const meta = Object.entries(item).filter(([name, value]) => !READ_KEYS.has(name) && !isAbsent(value));
    const signals = (name: string): Message['signals'] =>
      predictionsOf(Object.entries(this.values.object(item[name], name) ?? {}));
    return {
      references: this.values.references(item.reference ?? item.references, 'reference'),
      ratings: this.values.ratings(item, 'ratings'),
      signals: signals('signals'),
      referenceSignals: signals('reference_signals'),
      meta: metaOf(meta),
    };
  }
}

/** Metadata from its entries. What is inside a field `meta` or `metadata` counts as fields of its own. */
export function metaOf(entries: readonly (readonly [string, unknown])[]): Json | undefined {
  if (entries.length === 0) return undefined;
  const inner = entries.flatMap(([name, value]) =>
    isObject(value) && /^meta(data)?$/.test(name) ? Object.entries(value) : [],
  );
  const outer = entries.filter(([name, value]) => !(isObject(value) && /^meta(data)?$/.test(name)));
  return Object.fromEntries([...inner, ...outer]);
}

function withUsualKeys(item: Json): Json {
  const plain = (name: string): string => (READ_KEYS.has(plainName(name)) ? plainName(name) : name);
  return Object.keys(item).every((name) => READ_KEYS.has(name))
    ? item
    : Object.fromEntries(Object.entries(item).map(([name, value]) => [plain(name), value]));
}

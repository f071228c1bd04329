import { InputError } from '../../errors.js';
import type { Speaker } from '../../hierarchy/levels.js';
import type { Annotations, Message } from '../../hierarchy/rows.js';
import type { FileNotes } from '../notes.js';
import type { ReadOptions } from '../options.js';
import { inUsualForm, READ_KEYS, TEXT_KEYS, withUsualKeys } from '../providers/message-forms.js';
import { callPart, isResultPart, type Part, partOf, resultPart } from '../providers/parts.js';
import { callOf, definedFields, endingOf, errorOf, instructionsOf } from './call-fields.js';
import { decoded, isObject, type Json, objectsIn } from './literals.js';
import { tokenCounts } from './measures.js';
import { CALL_ROLES, type CallRole, plainName, quoted } from './names.js';
import { valueAt } from './paths.js';
import { predictionsOf } from './predictions.js';
import { alternating, INSTRUCTING, speakerBack, speakersOf } from './speakers.js';
import { Transcript } from './transcript.js';
import { idOf, isAbsent, textOf, Values, wrongType } from './values.js';

/** What was said in a chat, and the system prompt at its end. */
export interface Chat {
  readonly messages: Message[];
  readonly instructions?: string;
}

const NO_PARTS: readonly Part[] = [];
/** A message's `tool_calls` are read as parts, which get their results from later messages. */
const CALL_PATHS = Object.fromEntries(
  Object.entries(CALL_ROLES).map(([role, names]) => [
    role,
    (role === 'tool_calls' ? names : [role, ...names]).join(' | '),
  ]),
) as Record<CallRole, string>;

/** Reads lists of messages, as dialeval, the providers of models, LangChain, ShareGPT and DSTC10 write them. */
export class MessageReader {
  private readonly values: Values;

  constructor(
    private readonly options: Pick<ReadOptions, 'agentSpeaker' | 'raw'>,
    private readonly notes: FileNotes,
  ) {
    this.values = new Values(false, notes);
  }

  /** A context: messages, texts that alternate backwards from the `last` speaker, a mix, or pairs of a prompt and its reply. */
  context(items: readonly unknown[], name: string, last: Speaker = 'partner'): Chat {
    if (items.length > 0 && items.every((item) => Array.isArray(item) && item.length === 2)) {
      const texts = items.flat().map((item) => textOf(item, name));
      return { messages: texts.map((text, place) => ({ speaker: place % 2 ? 'agent' : 'partner', text })) };
    }
    if (!items.some(isObject))
      return {
        messages: alternating(
          items.map((item) => textOf(item, name)),
          last,
        ),
      };
    const roleAt = (place: number): string =>
      speakerBack(items.length - 1 - place, last) === 'agent' ? 'assistant' : 'user';
    return this.chat(
      items.map((content, place) => (isObject(content) ? content : { role: roleAt(place), content })),
      name,
    );
  }

  chat(items: readonly unknown[], name: string): Chat {
    return this.read(items, name, this.options.agentSpeaker, false);
  }

  /** The messages of a provider's reply. They have its own roles, and may have no content. */
  reply(items: readonly unknown[], name: string): Message[] {
    return this.read(items, name, undefined, true).messages;
  }

  private read(items: readonly unknown[], name: string, agentSpeaker: string | undefined, mayBeEmpty: boolean): Chat {
    const objects = items.map((item) => {
      if (!isObject(item)) throw wrongType(name, 'a list of {"role": ..., "content": ...}', item);
      return inUsualForm(item);
    });
    const roles = objects.map((item, place) => {
      const role = idOf(item.role, 'role');
      if (role === undefined) throw new InputError(`item ${place + 1} of ${quoted([name])} has no "role"`);
      return role;
    });
    const speakers = speakersOf(roles, agentSpeaker);
    if (!speakers.includes('agent') && roles.some((role, place) => place > 0 && /^system$/i.test(role))) {
      this.notes.count(
        'dialogs whose "system" messages were read as prompts (if they are replies, use --agent-speaker system)',
      );
    }
    const transcript = new Transcript();
    objects.forEach((item, place) => {
      const speaker = speakers[place];
      if (!speaker) return addUnspoken(transcript, plainName(roles[place]), item);
      const isBare = typeof item.content === 'string' && Object.keys(item).length === 2;
      const parts = isBare ? NO_PARTS : partsOf(item);
      const text = isBare ? textOf(item.content, 'content') : this.speechIn(item, parts);
      const annotations = isBare ? undefined : this.annotations(item, text);
      if (text === undefined && parts.length === 0 && annotations?.call?.error === undefined) {
        if (!mayBeEmpty) this.refuseEmpty(item, `item ${place + 1} of ${quoted([name])}`);
      } else if (speaker === 'agent') {
        transcript.agentActs(
          text,
          this.options.raw && text ? parts.filter(({ kind }) => kind !== 'reasoning') : parts,
          annotations,
        );
      } else {
        for (const part of parts) if (part.kind === 'result') transcript.toolAnswers(part);
        if (text !== undefined) transcript.partnerSays(text, annotations);
      }
    });
    transcript.endTurn();
    return transcript;
  }

  /** `undefined` where the message has no content, or only reasons, calls a tool or carries a tool's answer. */
  private speechIn(item: Json, parts: readonly Part[]): string | undefined {
    if (parts.some(({ kind }) => kind === 'media'))
      this.notes.count('messages with parts that are not text, which are not scored');
    // The tags let a later reader of the saved run tell reasoning from speech.
    const texts = parts.flatMap((part) => {
      if (part.kind === 'reasoning' && this.options.raw && part.text) return `<think>${part.text}</think>`;
      return part.kind === 'text' ? part.text : [];
    });
    // Anthropic and Bedrock cut a sentence into blocks wherever a citation begins or ends.
    const isCited =
      Array.isArray(item.content) && item.content.some((part) => valueAt(part, 'citations[0] | citations_content'));
    const text = textOf(texts.join(isCited ? '' : '\n'), 'content');
    const isSilent =
      parts.length > 0 ? parts.some(({ kind }) => kind !== 'text' && kind !== 'media') : isAbsent(contentOf(item));
    return text === '' && isSilent ? undefined : text;
  }

  private refuseEmpty(item: Json, where: string): void {
    if (item.content === null && Array.isArray(item.tool_calls))
      return this.notes.count('messages with null content, which are not scored');
    if (!TEXT_KEYS.some((key) => key in item))
      throw new InputError(`${where} has no "content" (found ${quoted(Object.keys(item))})`);
    throw new InputError(`"content" is null in ${where}, which calls no tool: write "" for a blank message`);
  }

  private annotations(given: Json, text: string | undefined): Annotations | undefined {
    const item = withUsualKeys(given);
    if (Object.keys(item).every((name) => /^(role|from|speaker)$/.test(name) || TEXT_KEYS.includes(name)))
      return undefined;
    const meta = Object.entries(item).filter(([name, value]) => !READ_KEYS.has(name) && !isAbsent(value));
    const signals = (name: string): Message['signals'] =>
      predictionsOf(Object.entries(this.values.object(item[name], name) ?? {}));
    const call = meta.length > 0 ? callOf((role) => valueAt(item, CALL_PATHS[role])) : undefined;
    const reason = valueAt(
      item,
      `${CALL_PATHS.finish_reason} | response_metadata.finish_reason | response_metadata.stop_reason`,
    );
    const ending = { ...endingOf(reason, !text?.trim()), ...definedFields({ error: errorOf(item.error) }) };
    return {
      references: this.values.references(item.reference ?? item.references, 'reference'),
      ratings: this.values.ratings(item, 'ratings'),
      signals: signals('signals'),
      referenceSignals: signals('reference_signals'),
      meta: metaOf([...Object.entries(tokenCounts(item.usage_metadata ?? item.usage) ?? {}), ...meta]),
      call: definedFields({ ...call, ...ending }),
    };
  }
}

function contentOf(item: Json): unknown {
  return item.content ?? item.value ?? item.text ?? item.utterance ?? item.refusal ?? valueAt(item, 'audio.transcript');
}

/** The parts of a message's content, and the calls to tools beside it. */
function partsOf(item: Json): Part[] {
  const content = contentOf(item);
  const parts = Array.isArray(content) ? content.map(partOf) : [];
  if (!Array.isArray(content) && !isAbsent(content)) parts.push({ kind: 'text', text: textOf(content, 'content') });
  if (!content && typeof item.reasoning_content === 'string' && item.reasoning_content)
    parts.unshift({ kind: 'reasoning', text: item.reasoning_content });
  // LangChain lists Anthropic's calls both in the content and beside it.
  if (parts.some(({ kind }) => kind === 'call')) return parts;
  const calls = [...objectsIn(valueAt(item, 'tool_calls | additional_kwargs.tool_calls')), item.function_call];
  return [...parts, ...calls.filter(isObject).map(callPart)];
}

/** A system prompt, a tool's answer, or ShareGPT's `function_call`. */
function addUnspoken(transcript: Transcript, role: string, item: Json): void {
  const content = contentOf(item);
  if (INSTRUCTING.includes(role)) return transcript.instruct(instructionsOf(content));
  if (role === 'function_call') {
    const calls = objectsIn([decoded(content)].flat());
    return transcript.agentActs(undefined, (calls.length > 0 ? calls : [{ arguments: content }]).map(callPart));
  }
  const results = (Array.isArray(content) ? content : []).filter(isResultPart);
  for (const fields of results.length > 0 ? results : [item]) transcript.toolAnswers(resultPart(fields));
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

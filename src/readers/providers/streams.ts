import type { LocatedRecord } from '../containers/container.js';
import { isObject, type Json, objectsIn } from '../fields/literals.js';
import { valueAt } from '../fields/paths.js';
import type { FileNotes } from '../notes.js';

/** What one record of a stream adds to one choice of the reply. */
interface Delta {
  choice?: unknown;
  parts?: unknown[];
  /** Pieces of tool calls, in OpenAI's form. */
  calls?: Json[];
  finishReason?: unknown;
}

interface Chunk {
  /** Tells the chunks of streams apart that were logged between each other. */
  id?: unknown;
  /** Says that no chunk of this stream follows. */
  isLast?: boolean;
  /** Fields of the whole reply, such as `model` and `usage`. */
  fields?: unknown;
  deltas?: Delta[];
}

interface GatheredChoice {
  parts: Json[];
  calls: Map<unknown, { id: unknown; name: unknown; arguments: string }>;
  finishReason?: unknown;
}

interface Stream {
  line: number;
  number: number;
  fields: Json;
  choices: Map<unknown, GatheredChoice>;
}

const ANTHROPIC_EVENT = /^(message_(start|delta|stop)|content_block_(start|delta|stop)|ping)$/;

/** Each reads one provider's chunks, and no other record. */
const CHUNK_FORMS: readonly ((record: Json, isOpen: (id: unknown) => boolean) => Chunk | undefined)[] = [
  function chatCompletions({ choices: given, ...fields }) {
    const choices = objectsIn(given);
    const isChunk = choices.some(({ delta, message }) => isObject(delta) && !message);
    if (!isChunk && fields.object !== 'chat.completion.chunk' && !('prompt_filter_results' in fields && !fields.id))
      return undefined;
    const deltas = choices.map((choice) => ({
      choice: choice.index,
      parts: [
        { text: valueAt(choice, 'delta.reasoning_content | delta.reasoning'), thought: true },
        { text: valueAt(choice, 'delta.content | delta.refusal') },
      ],
      calls: objectsIn(valueAt(choice, 'delta.tool_calls')),
      finishReason: choice.finish_reason,
    }));
    return { id: fields.id, fields, deltas };
  },
  // Some events of the Responses API hold the whole response so far, so the latest of them is all that is needed.
  function responses({ type, response }) {
    if (typeof type !== 'string' || !type.startsWith('response.')) return undefined;
    return { id: valueAt(response, 'id'), fields: response };
  },
  function anthropic(record, isOpen) {
    const { type, index, message, usage, error } = record;
    if (type === 'error' && isOpen(undefined)) return { isLast: true, fields: { error } };
    if (typeof type !== 'string' || !ANTHROPIC_EVENT.test(type)) return undefined;
    const at = (path: string): unknown => valueAt(record, path);
    const call = { name: at('content_block.name'), arguments: at('delta.partial_json') };
    const delta = {
      parts: [{ text: at('delta.thinking'), thought: true }, { text: at('delta.text') }],
      calls: (call.name ?? call.arguments) ? [{ index, id: at('content_block.id'), function: call }] : [],
      finishReason: at('delta.stop_reason'),
    };
    const isIdle = type === 'ping';
    return { isLast: type === 'message_stop', fields: message ?? (usage && { usage }), deltas: isIdle ? [] : [delta] };
  },
  function gemini({ candidates: given, ...fields }, isOpen) {
    const [candidates, id] = [objectsIn(given), valueAt(fields, 'response_id')];
    const deltas = candidates.map((candidate) => ({
      choice: candidate.index,
      parts: objectsIn(valueAt(candidate, 'content.parts')),
      finishReason: valueAt(candidate, 'finish_reason'),
    }));
    const goesOn = deltas.some(({ finishReason }) => finishReason === undefined);
    return id !== undefined && (goesOn || isOpen(id)) ? { id, fields, deltas } : undefined;
  },
  function ollama({ response, message, ...fields }, isOpen) {
    if (!('created_at' in fields) || !(fields.done === false || (fields.done === true && isOpen(undefined))))
      return undefined;
    const parts = [{ text: response ?? valueAt(message, 'content') }];
    return { isLast: fields.done, fields, deltas: [{ parts, finishReason: fields.done ? 'stop' : undefined }] };
  },
];

/** Puts the chunks of streamed replies together again. */
export class Streams {
  private readonly all: Stream[] = [];
  private readonly open = new Map<unknown, Stream>();

  /** Takes a record if it is a chunk, and says whether it was. */
  take({ line, fields }: LocatedRecord, number: number): boolean {
    const isOpen = (id: unknown): boolean => this.open.has(id);
    const chunk = CHUNK_FORMS.reduce<Chunk | undefined>((found, form) => found ?? form(fields, isOpen), undefined);
    if (!chunk) return false;
    let stream = fields.type === 'message_start' ? undefined : this.open.get(chunk.id);
    if (!stream && !chunk.deltas?.length && !valueAt(chunk.fields, 'id')) return true;
    if (!stream) {
      this.all.push((stream = { line, number, fields: {}, choices: new Map() }));
      this.open.set(chunk.id, stream);
    }
    if (isObject(chunk.fields)) stream.fields = withLatest(stream.fields, chunk.fields);
    for (const delta of chunk.deltas ?? []) addDelta(stream, delta);
    if (chunk.isLast) this.open.delete(chunk.id);
    return true;
  }

  /** Each reply as the object that the provider would have sent in one piece. */
  *finish(notes: FileNotes): Generator<LocatedRecord & { number: number }> {
    for (const { line, number, fields, choices: gathered } of this.all) {
      const choices = Array.from(gathered.values(), ({ parts, calls, finishReason }) => ({
        message: { content: parts.length > 0 || finishReason ? parts : null, tool_calls: [...calls.values()] },
        finish_reason: finishReason,
      }));
      notes.line = line;
      notes.count('replies that were put together from the chunks of a stream');
      if (choices.some((choice) => !choice.finish_reason)) notes.count('streams that stop before their end');
      yield {
        line,
        number,
        fields: fields.object === 'response' ? fields : { ...fields, object: 'chat.completion', choices },
      };
    }
  }
}

function withLatest(earlier: Json, later: Json): Json {
  const usage = { ...(earlier.usage as Json | undefined), ...(later.usage as Json | undefined) };
  return { ...earlier, ...later, usage: Object.keys(usage).length > 0 ? usage : undefined };
}

function addDelta({ choices }: Stream, { choice: index, parts = [], calls = [], finishReason }: Delta): void {
  const choice: GatheredChoice = choices.get(index ?? 0) ?? { parts: [], calls: new Map() };
  choices.set(index ?? 0, choice);
  choice.finishReason ??= finishReason;
  for (const part of parts.filter(isObject)) {
    const last = choice.parts.at(-1);
    if (typeof part.text !== 'string') {
      if (valueAt(part, 'function_call')) choice.parts.push(part);
    } else if (typeof last?.text === 'string' && !last.thought === !part.thought) last.text += part.text;
    else if (part.text) choice.parts.push({ text: part.text, thought: part.thought });
  }
  for (const piece of calls) {
    const call = choice.calls.get(piece.index) ?? {
      id: piece.id,
      name: valueAt(piece, 'function.name'),
      arguments: '',
    };
    const text = valueAt(piece, 'function.arguments');
    if (typeof text === 'string') call.arguments += text;
    choice.calls.set(piece.index, call);
  }
}

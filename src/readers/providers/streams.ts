import type { Place } from '../call.js';
import { isObject, type Json, objectsIn } from '../fields/literals.js';
import { valueAt } from '../fields/paths.js';
import { partOf } from './parts.js';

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
  /** Say that no chunk of this stream came before, and that none follows. */
  isFirst?: boolean;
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
  place: Place;
  fields: Json;
  choices: Map<unknown, GatheredChoice>;
}

const ANTHROPIC_EVENT = /^(message_(start|delta|stop)|content_block_(start|delta|stop)|ping)$/;
const BEDROCK_EVENT = /^(message(Start|Stop)|contentBlock(Start|Delta|Stop))$/;
/** The fields of a record that is nothing but an error. */
const ERROR_FIELD = /^(error|type|code|message|param|sequence_number|request_id|\w+Exception)$/;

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
        valueAt(choice, 'delta.content | delta.refusal'),
      ].flat(),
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
  function anthropic(record) {
    const { type, index, message, usage } = record;
    if (typeof type !== 'string' || !ANTHROPIC_EVENT.test(type)) return undefined;
    const at = (path: string): unknown => valueAt(record, path);
    const call = { name: at('content_block.name'), arguments: at('delta.partial_json') };
    const delta = {
      parts: [{ text: at('delta.thinking'), thought: true }, at('delta.text')],
      calls: (call.name ?? call.arguments) ? [{ index, id: at('content_block.id'), function: call }] : [],
      finishReason: at('delta.stop_reason'),
    };
    const isIdle = type === 'ping';
    return {
      isFirst: type === 'message_start',
      isLast: type === 'message_stop',
      fields: message ?? (usage && { usage }),
      deltas: isIdle ? [] : [delta],
    };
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
    const parts = [
      { text: fields.thinking ?? valueAt(message, 'thinking'), thought: true },
      response ?? valueAt(message, 'content'),
      ...objectsIn(valueAt(message, 'tool_calls')).map((call) => ({ ...call, type: 'function' })),
    ];
    const finishReason = fields.done ? (fields.done_reason ?? 'stop') : undefined;
    return { isLast: fields.done, fields, deltas: [{ parts, finishReason }] };
  },
  function bedrock(record, isOpen) {
    const [name, ...others] = Object.keys(record);
    if (others.length > 0 || !(BEDROCK_EVENT.test(name) || (name === 'metadata' && isOpen(undefined))))
      return undefined;
    const at = (path: string): unknown => valueAt(record[name], path);
    const call = { name: at('start.toolUse.name'), arguments: at('delta.toolUse.input') };
    const delta = {
      parts: [{ text: at('delta.reasoningContent.text'), thought: true }, at('delta.text')],
      calls: (call.name ?? call.arguments) ? [{ index: at('contentBlockIndex'), function: call }] : [],
      finishReason: at('stopReason'),
    };
    return { isFirst: name === 'messageStart', fields: { usage: at('usage') }, deltas: [delta] };
  },
];

/** Puts the chunks of streamed replies together again. */
export class Streams {
  private readonly all: Stream[] = [];
  private readonly open = new Map<unknown, Stream>();
  /** The id of the latest chunk's stream. */
  private latest: unknown;

  /** Takes a record if it is a chunk, and says whether it was. */
  take(fields: Json, place: Place): boolean {
    const isOpen = (id: unknown): boolean => this.open.has(id);
    const chunk = CHUNK_FORMS.reduce<Chunk | undefined>(
      (found, form) => found ?? form(fields, isOpen),
      this.errorIn(fields),
    );
    if (!chunk) return false;
    let stream = chunk.isFirst ? undefined : this.open.get(chunk.id);
    if (!stream && !chunk.deltas?.length && !valueAt(chunk.fields, 'id')) return true;
    if (!stream) {
      this.all.push((stream = { place, fields: {}, choices: new Map() }));
      this.open.set(chunk.id, stream);
    }
    this.latest = chunk.id;
    if (isObject(chunk.fields)) stream.fields = withLatest(stream.fields, chunk.fields);
    for (const delta of chunk.deltas ?? []) addDelta(stream, delta);
    if (chunk.isLast) this.open.delete(chunk.id);
    return true;
  }

  /** Each reply as the object that the provider would have sent in one piece. One that never ended was cut off. */
  *finish(): Generator<{ place: Place; fields: Json }> {
    for (const stream of this.all) {
      const { place, fields } = stream;
      const choices = Array.from(stream.choices.values(), ({ parts, calls, finishReason }) => ({
        message: { content: parts.length > 0 || finishReason ? parts : null, tool_calls: [...calls.values()] },
        finish_reason: finishReason ?? (fields.error ? undefined : 'length'),
      }));
      place.file.notes.count('replies that were put together from the chunks of a stream', '', place.line);
      if (!hasEnded(stream)) place.file.notes.count('streams that stop before their end', '', place.line);
      yield {
        place,
        fields: fields.object === 'response' ? fields : { ...fields, object: 'chat.completion', choices },
      };
    }
  }

  /** A bare error ends the stream that was under way. After a stream's end, it is a failed call of its own. */
  private errorIn(record: Json): Chunk | undefined {
    const [stream, names] = [this.open.get(this.latest), Object.keys(record)];
    if (!stream || hasEnded(stream) || !names.every((name) => ERROR_FIELD.test(name))) return undefined;
    const error =
      record.error ??
      (record.type === 'error' ? record : record[names.find((name) => name.endsWith('Exception')) ?? '']);
    return error ? { id: this.latest, isLast: true, fields: { error } } : undefined;
  }
}

function hasEnded({ fields, choices }: Stream): boolean {
  if (fields.object === 'response') return fields.status !== 'in_progress';
  return choices.size > 0 && [...choices.values()].every(({ finishReason }) => finishReason);
}

function withLatest(earlier: Json, later: Json): Json {
  const usage = { ...(earlier.usage as Json | undefined), ...(later.usage as Json | undefined) };
  return { ...earlier, ...later, usage: Object.keys(usage).length > 0 ? usage : undefined };
}

function addDelta({ choices }: Stream, { choice: index, parts = [], calls = [], finishReason }: Delta): void {
  const choice: GatheredChoice = choices.get(index ?? 0) ?? { parts: [], calls: new Map() };
  choices.set(index ?? 0, choice);
  choice.finishReason ??= finishReason;
  for (const given of parts) {
    const [part, last] = [partOf(given), choice.parts.at(-1)];
    const thought = part.kind === 'reasoning';
    if (!('text' in part)) {
      if (part.kind !== 'mark') choice.parts.push(given as Json);
    } else if (typeof last?.text === 'string' && last.thought === thought) last.text += part.text;
    else if (part.text) choice.parts.push({ text: part.text, thought });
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

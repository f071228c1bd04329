import { InputError } from '../../../errors.js';
import { TextPool } from '../../../hierarchy/text-pool.js';
import type { LocatedRecord } from '../../containers/container.js';
import { definedFields, errorOf, knowledgeIn } from '../../fields/call-fields.js';
import { responseWithin } from '../../fields/hints.js';
import { decoded, isObject, type Json } from '../../fields/literals.js';
import { millisecondsBetween, type Numbers, timeOf, tokenCounts } from '../../fields/measures.js';
import { valueAt } from '../../fields/paths.js';
import { isAbsent, nameOf, numberOf } from '../../fields/values.js';
import { shareTexts } from '../../joining/held-rows.js';
import type { LinkedTurn } from '../../joining/link.js';
import { type Span, spokenSpans } from '../../joining/traces.js';
import { locate } from '../../located.js';
import { replyIn } from '../../providers/replies.js';
import { requestIn } from '../../providers/requests.js';
import type { Layout } from '../layout.js';
import { LogReader } from './log-reader.js';

/** What a tracing tool's record says of one span. */
export interface SpanFields {
  kind: Span['kind'];
  trace: unknown;
  id: unknown;
  parent?: unknown;
  session?: unknown;
  name?: unknown;
  start: unknown;
  end?: unknown;
  /** The model that answered, and the one that was asked for. */
  model?: unknown;
  requested?: unknown;
  instructions?: unknown;
  input: unknown;
  output: unknown;
  error?: unknown;
  usage?: unknown;
  cost?: unknown;
  scores?: Numbers;
  meta?: Json;
}

interface Trace {
  spans: Span[];
  /** The outer spans that are still held whole, since the trace has no call to a model so far. */
  outer: Span[];
  hasCall: boolean;
}

/** Where functions that are traced keep the user's words among their arguments, and the reply in their result. */
const QUESTION = 'question | query | user_input | user_message | message | text | args[0] | kwargs';
const MODEL_OUTPUT = 'output | outputs | messages | completion | content';
const OUTER_OUTPUT = `${MODEL_OUTPUT} | answer | response | reply | result | message | text`;
const NO_OUTPUT =
  'this call to a model has neither an output nor an error: have the tracer record the messages, or leave the call out with --skip-invalid';

/** A layout for a tracing tool, whose records are spans. Only what may become a turn is held until the file ends. */
export function traced(
  name: string,
  recognises: (fields: Json) => boolean,
  spanOf: (fields: Json, reader: LogReader, document?: Json) => SpanFields,
): Layout {
  return {
    name,
    recognises: (first, { cells }, { fields }) => recognises(fields) || (cells && recognises(first)),
    start(input) {
      const reader = new LogReader(input);
      const texts = new TextPool();
      const traces = new Map<unknown, Trace>();
      return {
        take(record, number) {
          const given = spanOf(reader.filled(record, recognises), reader, record.document);
          const { kind, scores } = given;
          const [id, parent, session] = [given.id, given.parent, given.session].map(nameOf);
          const span: Span = {
            kind,
            scores: scores && definedFields(scores),
            id,
            parent,
            session: session && texts.intern(session),
            number,
            line: record.line,
            time: timeOf(given.start),
            turns:
              kind === 'model' || kind === 'outer' ? turnsOf(given, record, number, reader, input.path) : undefined,
            passages: kind === 'retriever' ? passagesIn(given.output)?.map((text) => texts.intern(text)) : undefined,
            toolCall: kind === 'tool' ? texts.internWithin(toolCallOf(given)) : undefined,
          };
          if (Array.isArray(span.turns)) for (const turn of span.turns) shareTexts(turn, texts);
          const key = given.trace ?? number;
          const trace = traces.get(key) ?? { spans: [], outer: [], hasCall: false };
          traces.set(key, trace);
          trace.spans.push(span);
          if (kind === 'outer') trace.outer.push(span);
          trace.hasCall ||= kind === 'model';
          if (trace.hasCall) trace.outer.splice(0).forEach(keepOnlyResponse);
          return undefined;
        },
        *finish() {
          texts.clear();
          const timed = Array.from(traces.values(), ({ spans }) => ({ spans, time: spans[0].time ?? 0 }));
          traces.clear();
          // Exports often list the newest first. Taking each trace off the end frees it.
          timed.sort((a, b) => a.time - b.time).reverse();
          for (let spans = timed.pop()?.spans; spans; spans = timed.pop()?.spans) {
            for (const { turns = [], number } of spokenSpans(spans, input.notes)) {
              for (const row of [turns].flat()) yield { row, number, records: 1 };
            }
          }
        },
      };
    },
  };
}

/** Beside a call to a model, an outer span only shows what the user got, or why the user got nothing. */
function keepOnlyResponse(span: Span): void {
  const turn = Array.isArray(span.turns) ? span.turns[0] : undefined;
  const error = turn?.call?.error;
  span.turns = turn && [{ response: turn.response, ...(error !== undefined && { call: { error } }) }];
}

function turnsOf(
  span: SpanFields,
  record: LocatedRecord,
  number: number,
  reader: LogReader,
  file: string,
): Span['turns'] {
  const { kind, id, model, requested, instructions, start } = span;
  // Elsewhere a number in `error` may be a measurement. Here it is a status code.
  const error = isAbsent(span.error) ? undefined : (errorOf(span.error) ?? `status ${nameOf(span.error) ?? 'unknown'}`);
  try {
    // Some tracers copy the error into the output.
    const response = span.output === error ? undefined : responseIn(span.output, kind);
    if (isAbsent(response) && isAbsent(error)) {
      if (kind === 'model') throw new InputError(NO_OUTPUT);
      return undefined;
    }
    if (!isAbsent(response) && typeof response !== 'string' && !replyIn(response) && !reader.isMapped('response')) {
      const field = ['output', 'outputs'].find((name) => name in record.fields);
      const path = field && responseWithin(record.fields[field], field);
      throw new InputError(
        `the output of this trace is not a text: name the reply in it with --map response=${path ?? 'PATH'}`,
      );
    }
    const [latency_ms, cost] = [millisecondsBetween(start, span.end), numberOf(span.cost)];
    const meta = { latency_ms, cost, ...span.meta, ...tokenCounts(span.usage), ...span.scores };
    const own = {
      id,
      system: model ?? requested,
      instructions,
      request: questionIn(span.input),
      response,
      error,
      meta,
    };
    const turns = reader.take(record, own, number, kind === 'model' ? 'response' : undefined) as LinkedTurn[];
    turns[0].link = { join: 'always', time: timeOf(start), requested: nameOf(requested) };
    return turns;
  } catch (problem) {
    return locate(problem, { file, line: record.line });
  }
}

function questionIn(given: unknown): unknown {
  const input = unpacked(given);
  if (requestIn(input)) return input;
  const inner = isObject(input) ? valueAt(input, QUESTION) : undefined;
  return inner === undefined ? undefined : questionIn(inner);
}

/** An object of a model's own making is its speech. An application's is left for the user's `--map`. */
function responseIn(given: unknown, kind: Span['kind']): unknown {
  const output = unpacked(given);
  if (isAbsent(output) || typeof output === 'string' || replyIn(output)) return output;
  if (kind === 'model' && isObject(output) && Array.isArray(output.tool_calls) && 'content' in output)
    return { ...output, role: 'assistant' };
  const inner = valueAt(output, kind === 'model' ? MODEL_OUTPUT : OUTER_OUTPUT);
  if (inner !== undefined) return responseIn(inner, kind);
  if (isObject(output) && Object.values(output).every(isAbsent)) return undefined;
  return kind === 'model' ? (typeof given === 'string' ? given : JSON.stringify(output)) : output;
}

/** Exports write a value as JSON inside a string, even where the value is a text. */
function unpacked(value: unknown): unknown {
  if (value === 'null') return undefined;
  if (typeof value !== 'string' || !value.startsWith('"')) return decoded(value);
  let text = value;
  try {
    text = JSON.parse(value) as string;
  } catch {
    // It only starts with a quotation.
  }
  return decoded(text);
}

function passagesIn(output: unknown): string[] | undefined {
  return knowledgeIn(valueAt(output, 'documents | output') ?? unpacked(output));
}

function toolCallOf({ name, input, output }: SpanFields): NonNullable<Span['toolCall']> {
  const result = valueAt(output, 'output.content | output.kwargs.content | output') ?? unpacked(output);
  return { name: nameOf(name) ?? '', arguments: unpacked(input), result };
}

import { InputError } from '../../../errors.js';
import type { ToolCall } from '../../../hierarchy/call.js';
import { type LoggedCall, NO_REPLY, type Place, type Span } from '../../call.js';
import { definedFields, errorOf, instructionsOf, knowledgeIn } from '../../fields/call-fields.js';
import { responseWithin } from '../../fields/hints.js';
import { decoded, isObject, type Json } from '../../fields/literals.js';
import { millisecondsBetween, type Numbers, timeOf, tokenCounts } from '../../fields/measures.js';
import { valueAt } from '../../fields/paths.js';
import { isAbsent, nameOf, numberOf } from '../../fields/values.js';
import { locate } from '../../located.js';
import { replyIn } from '../../providers/replies.js';
import { callsOf, type Sent } from '../exchange.js';
import type { Format } from '../format.js';
import { type Log, type LogForm, logFormat } from '../logs/log.js';

type Given = 'trace' | 'id' | 'parent' | 'session' | 'name' | 'start' | 'end' | 'input' | 'output' | 'error';
type OfModel = 'model' | 'requested' | 'instructions' | 'finishReason' | 'usage' | 'cost';

/** What a tracing tool's record says of one span. `model` answered, and `requested` is the model that was asked for. */
export interface SpanFields extends Partial<Record<Given | OfModel, unknown>> {
  kind: Span['kind'];
  scores?: Numbers;
  meta?: Json;
}

/** Where functions that are traced keep the user's words among their arguments, and the reply in their result. */
const QUESTION = 'question | query | user_input | user_message | message | text | args[0] | kwargs | inputs';
const MODEL_OUTPUT = 'output | outputs | messages | completion | content';
const OUTER_OUTPUT = `${MODEL_OUTPUT} | answer | response | reply | result | message | text`;
/** What tracers write in place of a text that they hide. */
const HIDDEN = /^(__REDACTED__|<?\[?(redacted|masked)\]?>?|<fully masked due to failed mask function>)$/i;
/** What Python prints of a stream that a traced function returns. */
const UNREAD_STREAM = /^<[\w. <>]+ (object .*)?at 0x[\da-f]+>$/;
const NO_SPEECH = /status|state|type|id$/i;
const NO_OUTPUT =
  'this call to a model has neither an output nor an error: have the tracer record the messages, or leave the call out with --skip-invalid';

/** A format for a tracing tool, whose records are spans. */
export function traced(
  form: LogForm,
  read: (fields: Json, log: Log, document?: Json) => SpanFields | SpanFields[],
): Format {
  return logFormat(form, (log) => ({
    take: (fields, place, document) =>
      [read(fields, log, document)].flat().map((given) => spanOf(given, fields, place, log)),
  }));
}

function spanOf(given: SpanFields, fields: Json, place: Place, log: Log): Span {
  const { kind, output } = given;
  const [id, parent, session] = [given.id, given.parent, given.session].map(nameOf);
  // Elsewhere a number in `error` may be a measurement. Here it is a status code.
  const error = isAbsent(given.error)
    ? undefined
    : (errorOf(given.error) ?? `status ${nameOf(given.error) ?? 'unknown'}`);
  const own = kind === 'outer' && !log.file.mapped.has('response') ? unpacked(output) : undefined;
  return {
    place,
    kind,
    trace: nameOf(given.trace) ?? `${place.file.path}:${place.number}`,
    id,
    parent,
    session,
    error,
    time: timeOf(given.start),
    scores: given.scores && definedFields(given.scores),
    calls:
      kind === 'model' || kind === 'outer'
        ? attempt(place, () => callsIn(given, error, fields, place, log))
        : undefined,
    outputs: typeof own === 'object' && !replyIn(own) ? textsIn(own) : undefined,
    passages: kind === 'retriever' ? knowledgeIn(valueAt(output, 'documents | output') ?? unpacked(output)) : undefined,
    toolCall: kind === 'tool' ? toolCallOf(given, error) : undefined,
  };
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value.trim()];
  const entries = Object.entries(typeof value === 'object' && value ? value : {});
  return entries.flatMap(([name, inner]) => (NO_SPEECH.test(name) ? [] : textsIn(inner)));
}

/** A span that cannot be read matters only if it turns out to be a turn. */
function attempt({ file, line }: Place, read: () => LoggedCall[]): Span['calls'] {
  try {
    return read();
  } catch (problem) {
    return locate(problem, { file: file.path, line });
  }
}

function callsIn(span: SpanFields, error: string | undefined, fields: Json, place: Place, log: Log): LoggedCall[] {
  const { kind, start, finishReason } = span;
  const [id, model, requested] = [span.id, span.model, span.requested].map(nameOf);
  const meta = {
    latency_ms: millisecondsBetween(start, span.end),
    cost: numberOf(span.cost),
    ...span.meta,
    ...tokenCounts(span.usage),
    ...span.scores,
  };
  // Some tracers copy the error into the output.
  const output = span.output === error ? undefined : responseIn(span.output, kind);
  const own = {
    id,
    system: model ?? requested,
    instructions: instructionsOf(span.instructions),
    response: output,
    error,
    finishReason,
    meta,
  };
  const exchange = log.withNamed(
    { ...own, sent: sentIn(span.input, log), time: timeOf(start) },
    fields,
    kind === 'model' ? 'response' : undefined,
  );
  const { response } = exchange;
  if (isAbsent(response) && error === undefined) {
    if (kind === 'model') throw new InputError(NO_OUTPUT);
    if (!exchange.sent) return [];
    exchange.error = NO_REPLY;
  }
  if (!isAbsent(response) && typeof response !== 'string' && !replyIn(response)) {
    const field = ['output', 'outputs', 'attributes.output.value'].find((name) => valueAt(fields, name) !== undefined);
    const path = (field && responseWithin(valueAt(fields, field), field)) ?? `${field ?? 'output'}.NAME`;
    throw new InputError(
      `the output of this trace is not a text: name the reply in it with --map response=${path}, or score the model's with --map response=`,
    );
  }
  const calls = callsOf(exchange, place);
  if (HIDDEN.test(calls[0].reply.text.trim()))
    throw new InputError(`the tracer has hidden this reply as ${calls[0].reply.text}: have it record the messages`);
  Object.assign(calls[0], { joins: 'always', requested, lacksModel: calls[0].system === undefined });
  return calls;
}

function sentIn(given: unknown, log: Log): Sent | undefined {
  const input = unpacked(given);
  if (isAbsent(input) || (typeof input === 'string' && HIDDEN.test(input))) return undefined;
  return log.sent(input) ?? (isObject(input) ? sentIn(valueAt(input, QUESTION), log) : undefined);
}

/** An object of a model's own making is its speech. An application's is left for the user's `--map`. */
function responseIn(given: unknown, kind: Span['kind']): unknown {
  const output = unpacked(given);
  if (typeof output === 'string' && UNREAD_STREAM.test(output)) return undefined;
  if (isAbsent(output) || typeof output === 'string' || replyIn(output)) return output;
  if (kind === 'model' && isObject(output) && Array.isArray(output.tool_calls) && 'content' in output)
    return { ...output, role: 'assistant' };
  const inner = valueAt(output, kind === 'model' ? MODEL_OUTPUT : OUTER_OUTPUT);
  if (inner !== undefined) return responseIn(inner, kind);
  if (typeof output === 'object' && Object.values(output).every(isAbsent)) return undefined;
  return kind === 'model' ? (typeof given === 'string' ? given : JSON.stringify(output)) : output;
}

/** Exports write a value as JSON inside a string, even where the value is a text. */
export function unpacked(value: unknown): unknown {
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

function toolCallOf({ name, input, output }: SpanFields, error: string | undefined): ToolCall {
  const result = valueAt(output, 'output.content | output.kwargs.content | output') ?? unpacked(output);
  return { name: nameOf(name) ?? '', arguments: unpacked(input), result, ...(error !== undefined && { error }) };
}

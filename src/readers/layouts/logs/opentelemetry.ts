import { decoded, isObject, type Json, objectsIn } from '../../fields/literals.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { nameOf } from '../../fields/values.js';
import type { Span } from '../../joining/traces.js';
import { inUsualForm } from '../../providers/message-forms.js';
import { traced } from './spans.js';

/** By the operation's name in the GenAI conventions and in OpenLLMetry, or the span's kind in OpenInference. */
const KINDS: readonly [RegExp, Span['kind']][] = [
  [/^(chat|text_completion|generate_content|completion|llm)$/i, 'model'],
  [/^(execute_tool|tool)$/i, 'tool'],
  [/^(retrieval|retriever)$/i, 'retriever'],
  [/^(invoke_agent|invoke_workflow|agent|chain)$/i, 'outer'],
];
const READ = /^(genai|llm|input|output|traceloop|openinference|exception)\./;

/** OpenTelemetry's spans, as OTLP's JSON or as the Python SDK prints them. */
export const opentelemetry = traced(
  'opentelemetry',
  (fields) =>
    hasNames(fields, 'span_id', 'start_time_unix_nano') ||
    (hasNames(fields, 'attributes') && valueAt(fields, 'context.span_id | span_id') !== undefined),
  (fields, reader) => {
    // Earlier conventions put the messages on events.
    const attributes = Object.assign(
      {},
      ...[...objectsIn(fields.events), fields].map((each) => plain(each.attributes)),
    ) as Json;
    const [at, own] = [attributes, fields].map((start) => (path: string) => valueAt(start, path));
    const parent = own('parent_span_id | parent_id | parent_span_context.span_id') || undefined;
    const input =
      at('gen_ai.input.messages | gen_ai.prompt') ?? listed(attributes, 'gen_ai.prompt', 'llm.input_messages');
    const said =
      at('gen_ai.output.messages | gen_ai.completion') ??
      listed(attributes, 'gen_ai.completion', 'llm.output_messages');
    const operation = at('gen_ai.operation.name | openinference.span.kind | llm.request.type');
    const kind = KINDS.find(([names]) => names.test(nameOf(operation) ?? ''))?.[1] ?? (said ? 'model' : 'other');
    const choices = objectsIn(said).map((message) => ({
      message: inUsualForm(message),
      finish_reason: message.finish_reason,
    }));
    const isFailed = /^2$|ERROR$/.test(String(own('status.code | status.status_code')));
    return {
      kind,
      trace: own('trace_id | context.trace_id'),
      id: own('span_id | context.span_id'),
      parent,
      name: at('gen_ai.tool.name | tool.name') ?? fields.name,
      session: at('gen_ai.conversation.id | session.id'),
      start: own('start_time_unix_nano | start_time'),
      end: own('end_time_unix_nano | end_time'),
      model: at('gen_ai.response.model | llm.model_name'),
      requested: at('gen_ai.request.model'),
      instructions: at('gen_ai.system_instructions'),
      input: input ?? at('gen_ai.tool.call.arguments | input.value'),
      output:
        kind === 'model' && choices.length > 0
          ? { choices }
          : (said ??
            listed(attributes, 'retrieval.documents') ??
            at('gen_ai.tool.call.result | gen_ai.retrieval.documents | output.value')),
      error: (isFailed ? own('status.message | status.description') || 'error' : undefined) ?? at('error.type'),
      usage: {
        input_tokens: at('gen_ai.usage.input_tokens | gen_ai.usage.prompt_tokens | llm.token_count.prompt'),
        output_tokens: at('gen_ai.usage.output_tokens | gen_ai.usage.completion_tokens | llm.token_count.completion'),
      },
      cost: at('gen_ai.usage.cost | llm.cost.total'),
      meta: reader.meta(attributes, READ),
    };
  },
);

/** OTLP writes a map as a list of keys and values, and each value under the name of its type. */
function plain(given: unknown): Json {
  const attributes = decoded(given);
  if (isObject(attributes)) return attributes;
  return Object.fromEntries(objectsIn(attributes).map(({ key, value }) => [String(key), plainValue(value)]));
}

function plainValue(value: unknown): unknown {
  if (!isObject(value)) return value;
  if (hasNames(value, 'kvlist_value')) return plain(valueAt(value, 'kvlist_value.values'));
  if (hasNames(value, 'array_value')) return objectsIn(valueAt(value, 'array_value.values')).map(plainValue);
  return hasNames(value, 'int_value') ? Number(valueAt(value, 'int_value')) : Object.values(value).at(0);
}

/** The list that is spread over attributes such as `gen_ai.prompt.0.role` or `llm.input_messages.0.message.role`. */
function listed(attributes: Json, ...names: string[]): Json[] | undefined {
  const items = new Map<number, [string, unknown][]>();
  for (const [key, value] of Object.entries(attributes)) {
    const [, list = '', place, name] =
      /^(.+?)\.(\d+)\.(?:(?:message|message_content|tool_call|document)\.)?(.+)$/.exec(key) ?? [];
    if (names.includes(list)) items.set(Number(place), [...(items.get(Number(place)) ?? []), [name, value]]);
  }
  if (items.size === 0) return undefined;
  return [...items]
    .sort(([a], [b]) => a - b)
    .map(([, entries]) => {
      const item = Object.fromEntries(entries);
      const flat = Object.fromEntries(entries.filter(([name]) => !/\.\d+\./.test(name)));
      return { ...flat, content: item.content ?? listed(item, 'contents'), tool_calls: listed(item, 'tool_calls') };
    });
}

import type { Span } from '../../call.js';
import { decoded, isObject, type Json, objectsIn } from '../../fields/literals.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { nameOf } from '../../fields/values.js';
import { inUsualForm } from '../../providers/message-forms.js';
import { replyIn } from '../../providers/replies.js';
import { type SpanFields, traced, unpacked } from './spans.js';

/** The attributes of each convention: GenAI's, OpenLLMetry's, OpenInference's, and those of Langfuse, Vercel, MLflow and Pydantic AI. */
const ATTRIBUTES = {
  operation:
    'ai.operationId | langfuse.observation.type | mlflow.spanType | gen_ai.operation.name | openinference.span.kind | llm.request.type | traceloop.span.kind',
  name: 'gen_ai.tool.name | tool.name | ai.toolCall.name | traceloop.entity.name',
  session:
    'gen_ai.conversation.id | session.id | langfuse.session.id | ai.telemetry.metadata.sessionId | traceloop.association.properties.session_id',
  model:
    'gen_ai.response.model | llm.model_name | langfuse.observation.model.name | ai.response.model | mlflow.llm.model',
  requested: 'gen_ai.request.model | ai.model.id | llm.invocation_parameters.model',
  instructions: 'gen_ai.system_instructions',
  messages: 'gen_ai.input.messages | gen_ai.prompt | ai.prompt.messages | pydantic_ai.all_messages',
  input:
    'gen_ai.tool.call.arguments | ai.toolCall.args | ai.prompt | input.value | langfuse.observation.input | langfuse.trace.input | mlflow.spanInputs | traceloop.entity.input',
  output:
    'gen_ai.tool.call.result | gen_ai.retrieval.documents | ai.toolCall.result | ai.response.object | output.value | langfuse.observation.output | mlflow.spanOutputs | traceloop.entity.output | final_result',
  finishReason: 'ai.response.finishReason | llm.finish_reason | gen_ai.response.finish_reasons[0]',
  inputTokens:
    'gen_ai.usage.input_tokens | gen_ai.usage.prompt_tokens | llm.token_count.prompt | ai.usage.inputTokens | ai.usage.promptTokens',
  outputTokens:
    'gen_ai.usage.output_tokens | gen_ai.usage.completion_tokens | llm.token_count.completion | ai.usage.outputTokens | ai.usage.completionTokens',
  usage: 'langfuse.observation.usage_details | mlflow.chat.tokenUsage',
  cost: 'gen_ai.usage.cost | llm.cost.total | langfuse.observation.cost_details.total',
};
const KINDS: readonly [RegExp, Span['kind']][] = [
  [
    /^(chat|chat_model|text_completion|generate_content|completion|generation|llm|ai\.\w+\.do(Generate|Stream))$/i,
    'model',
  ],
  [/^(execute_tool|tool|ai\.toolCall)$/i, 'tool'],
  [/^(retrieval|retriever)$/i, 'retriever'],
  [/^(invoke_agent|invoke_workflow|workflow|agent|chain|span|unknown|ai\.(generate|stream)(Text|Object))$/i, 'outer'],
];
const READ =
  /^((genai|llm|input|output|traceloop|openinference|exception|ai|langfuse|mlflow|pydanticai|logfire)\.|modelrequest|finalresult)/;

/** OpenTelemetry's spans, as OTLP's JSON, as the Python SDK prints them, or inside MLflow's traces. */
export const opentelemetry = traced(
  {
    name: 'opentelemetry',
    recordsIn(document) {
      const otlp = valueAt(valueAt(document, 'resource_spans | batches'), '[].scope_spans[].spans');
      const spans = otlp ?? (document.info && valueAt(document, 'data.spans'));
      return spans && objectsIn(spans).map((span) => ({ ...span, attributes: plain(span.attributes) }));
    },
    recognises: (fields) =>
      hasNames(fields, 'span_id', 'start_time_unix_nano') ||
      (hasNames(fields, 'attributes') && valueAt(fields, 'context.span_id | span_id') !== undefined),
  },
  (fields, log) => {
    // Earlier conventions put the messages on events.
    const events = objectsIn(fields.events).map(({ name, attributes }) => ({
      name: String(name),
      attributes: plain(attributes),
    }));
    const others = events.filter(({ name }) => !/^gen_ai\.(\w+\.message|choice)$/.test(name));
    const attributes = Object.assign({}, ...others.map((event) => event.attributes), plain(fields.attributes)) as Json;
    const own = (path: string): unknown => valueAt(fields, path);
    const at = (name: keyof typeof ATTRIBUTES): unknown => valueAt(attributes, ATTRIBUTES[name]);
    // MLflow writes each attribute as JSON.
    const [operation, model] = [at('operation'), at('model')].map(unpacked).map(nameOf);
    const said = saidIn(attributes, events);
    const kind = KINDS.find(([names]) => names.test(operation ?? ''))?.[1] ?? (said ? 'model' : 'other');
    const isFailed =
      /^2$|ERROR$/.test(String(own('status.code | status.status_code'))) ||
      attributes['langfuse.observation.level'] === 'ERROR';
    const reason =
      own('status.message | status.description') ||
      valueAt(attributes, 'exception.message | langfuse.observation.status_message');
    const output = at('output');
    const span: SpanFields = {
      kind,
      trace: own('trace_id | context.trace_id'),
      id: own('span_id | context.span_id'),
      parent: own('parent_span_id | parent_id | parent_span_context.span_id'),
      name: at('name') ?? fields.name,
      session: at('session'),
      start: own('start_time_unix_nano | start_time'),
      end: own('end_time_unix_nano | end_time'),
      model,
      requested: at('requested'),
      instructions: at('instructions'),
      input:
        at('messages') ??
        listed(attributes, 'gen_ai.prompt', 'llm.input_messages') ??
        messagesOn(events, /\.message$/) ??
        at('input'),
      // The provider's own reply tells the parts of one answer from several choices, which a list of messages cannot.
      output:
        kind === 'model' && said && !replyIn(output)
          ? choicesOf(said)
          : ((kind === 'model' ? undefined : said) ?? listed(attributes, 'retrieval.documents') ?? output),
      error: (isFailed ? reason || 'error' : undefined) ?? attributes['error.type'],
      finishReason: at('finishReason'),
      usage: at('usage') ?? { input_tokens: at('inputTokens'), output_tokens: at('outputTokens') },
      cost: at('cost'),
      meta: log.meta(attributes, READ),
    };
    // Langfuse lets any span say what the user sent and got.
    const [input, got] = ['input', 'output'].map((name) => attributes[`langfuse.trace.${name}`]);
    if (got === undefined) return span;
    return [span, { kind: 'outer', trace: span.trace, id: span.trace, start: span.start, input, output: got }];
  },
);

interface Event {
  name: string;
  attributes: Json;
}

/** The messages that a span gives as its output, if it has any. */
function saidIn(attributes: Json, events: readonly Event[]): Json[] | undefined {
  const [content, toolCalls] = ['ai.response.text', 'ai.response.toolCalls'].map((name) => attributes[name]);
  if ((content ?? toolCalls) !== undefined)
    return [{ role: 'assistant', content: content ?? '', tool_calls: toolCalls }];
  const messages = objectsIn(valueAt(attributes, 'gen_ai.output.messages | gen_ai.completion'));
  return messages.length > 0
    ? messages
    : (listed(attributes, 'gen_ai.completion', 'llm.output_messages') ?? messagesOn(events, /\.choice$/));
}

/** Messages that each say something are choices. Otherwise they are the reasoning, the tool calls and the text of one answer. */
function choicesOf(said: readonly Json[]): unknown {
  const messages = said.map((message) => inUsualForm({ role: 'assistant', ...message }));
  const speaks = ({ content }: Json): boolean =>
    typeof content === 'string' || objectsIn(content).some(({ type = 'text' }) => type === 'text');
  if (messages.length > 1 && !messages.every(speaks)) return messages;
  return { choices: messages.map((message) => ({ message, finish_reason: message.finish_reason })) };
}

/** The messages on events such as `gen_ai.user.message` and `gen_ai.choice`. */
function messagesOn(events: readonly Event[], names: RegExp): Json[] | undefined {
  const messages = events
    .filter(({ name }) => name.startsWith('gen_ai.') && names.test(name))
    .map(({ name, attributes: { message, content, ...rest } }) => {
      const value = decoded(message ?? content);
      const role = name.split('.')[1].replace('choice', 'assistant');
      return {
        role,
        ...rest,
        ...(isObject(value) && message ? value : { content: Array.isArray(value) ? value : (message ?? content) }),
      };
    });
  return messages.length > 0 ? messages : undefined;
}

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

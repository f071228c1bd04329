import { errorOf, failedStatus } from '../fields/call-fields.js';
import { decoded, isObject, type Json, objectsIn } from '../fields/literals.js';
import { valueAt } from '../fields/paths.js';
import { usualSpeaker } from '../fields/speakers.js';
import { inUsualForm, messagesIn } from './message-forms.js';

/** One answer of a model, as messages. */
export interface Choice {
  readonly messages: readonly Json[];
  /** Why the call failed. */
  readonly error?: string;
  /** Why the answer ended, in the provider's words. */
  readonly finishReason?: unknown;
}

/** What a provider sent back, out of its wrapping. */
export interface Reply {
  /** Never empty. */
  readonly choices: readonly Choice[];
  /** The messages before the answer, where the whole chat came back. */
  readonly history?: readonly Json[];
  /** The provider's object, which also names the model and counts the tokens. */
  readonly body?: Json;
}

/** A text is searched for a wrapping only if it has one of these names. A model's own JSON is its speech. */
const ENCODED_WRAPPING =
  /^\s*[{[][^]*?["'](choices|candidates|promptFeedback|role|generations|object|kwargs|response_metadata|error|status_code)["']\s*:/;
const ENCODED_PARTS = /^\s*[{[][^]*?["']type["']\s*:\s*["'](text|output_text|tool_use|function|function_call)["']/;
/** A list of other things that have a type, such as products, is not a message's content. */
const PART_TYPE = /text|refusal|thinking|reasoning|tool|function|image|audio|video|file|document/;
/** Gemini's SDK may give its reason for ending as a number. From the fourth on, the reasons are filters. */
const GEMINI_REASONS = ['', 'STOP', 'MAX_TOKENS', 'SAFETY'];

/** Each finds the choices in one provider's object, and nothing in any other. */
const WRAPPINGS: readonly ((body: Json, outer: Json) => Choice[] | undefined)[] = [
  function chatCompletion(body) {
    const choices = objectsIn(body.choices);
    const isChoice = (choice: Json): boolean =>
      isObject(choice.message) || ('text' in choice && 'finish_reason' in choice);
    if (choices.length > 0 ? !choices.every(isChoice) : body.object !== 'chat.completion') return undefined;
    const error = errorOf(body.error);
    return choices.map((choice) => ({ ...answer(choice.message ?? { content: choice.text }, choice), error }));
  },
  function responses(body) {
    if (body.object !== 'response') return undefined;
    const messages = objectsIn(body.output).map(inUsualForm);
    const error = errorOf(body.error) ?? failedStatus(body.status);
    const finishReason = valueAt(body, 'incomplete_details.reason');
    return [{ messages: messages.filter(({ role }) => role), error, finishReason }];
  },
  function gemini(body) {
    const candidates = objectsIn(body.candidates);
    const blocked = errorOf(valueAt(body, 'prompt_feedback.block_reason'));
    if (blocked) return [{ messages: [], error: `the prompt was blocked (${blocked})` }];
    if (!candidates.some((candidate) => valueAt(candidate, 'content.parts | finish_reason'))) return undefined;
    return candidates.map((candidate) => {
      const reason = valueAt(candidate, 'finish_reason');
      const finish_reason = typeof reason === 'number' ? GEMINI_REASONS.at(Math.min(reason, 3)) : reason;
      return answer({ content: valueAt(candidate, 'content.parts') }, { finish_reason });
    });
  },
  function langChainResult(body) {
    if (!Array.isArray(body.generations)) return undefined;
    const generations = objectsIn(body.generations.flat());
    if (!generations.every((each) => 'text' in each || 'message' in each)) return undefined;
    return generations.map((each) => answer(messagesIn([each.message])?.[0] ?? { content: each.text }, each));
  },
  function singleMessage(body, outer) {
    const [message] = messagesIn([body]) ?? [];
    const speaks = message && ['content', 'tool_calls', 'function_call'].some((name) => name in message);
    if (!speaks || usualSpeaker(message.role) !== 'agent') return undefined;
    return [
      answer(body.type === 'message' ? { content: decoded(message.content) } : message, { ...outer, ...message }),
    ];
  },
];

/** Takes a reply out of any provider's wrapping. Plain text, and an object that is no such wrapping, give nothing. */
export function replyIn(given: unknown): Reply | undefined {
  if (typeof given === 'string' && !ENCODED_WRAPPING.test(given) && !ENCODED_PARTS.test(given)) return undefined;
  const value = decoded(given);
  if (Array.isArray(value)) return replyInList(value);
  if (!isObject(value)) return undefined;
  if (/^(function|tool_use)$/.test(String(value.type)) && valueAt(value, 'function.arguments | input'))
    return replyInList([value]);
  // The HTTP response of a batch, Anthropic's batch result, and the objects of Ollama and Bedrock hold the real one.
  const inner = [value, decoded(value.body), value.message, valueAt(value, 'output.message')].filter(isObject);
  for (const body of inner) {
    for (const wrapping of WRAPPINGS) {
      const choices = wrapping(body, value);
      if (!choices) continue;
      const details = body === value ? body : { ...value, ...body };
      return { choices: choices.length > 0 ? choices : [{ messages: [], error: errorOf(body.error) }], body: details };
    }
  }
  const error = errorIn(value, typeof given === 'string');
  return error === undefined ? undefined : { choices: [{ messages: [], error }] };
}

/** A chat that ends with the answer, or the parts of one message. */
function replyInList(list: readonly unknown[]): Reply | undefined {
  const isPart = (item: unknown): boolean => isObject(item) && typeof item.type === 'string';
  const messages = messagesIn(list);
  if (!messages) {
    const isContent = list.every(isPart) && objectsIn(list).some(({ type }) => PART_TYPE.test(String(type)));
    return isContent ? { choices: [answer({ content: list }, {})] } : undefined;
  }
  const isToolResult = (message: Json): boolean =>
    objectsIn(message.content).some(({ type }) => /^tool_(result|call_response)$/.test(String(type)));
  const start = messages.findLastIndex((each) => usualSpeaker(each.role) === 'partner' && !isToolResult(each)) + 1;
  const own = messages.slice(start);
  if (!own.some(({ role }) => usualSpeaker(role) === 'agent')) return undefined;
  return { choices: [{ messages: own }], history: start > 0 ? messages.slice(0, start) : undefined };
}

/** A text is a provider's error only in the providers' own shape, since a model may be asked to write `{"error": ...}`. */
function errorIn(value: Json, wasText: boolean): string | undefined {
  const error = valueAt(value, 'body.error | error.error | error');
  if (wasText && !(valueAt(error, 'message') && valueAt(error, 'type | status'))) return undefined;
  return (
    errorOf(error) ?? failedStatus(value.status_code ?? ('body' in value && value.status)) ?? failedStatus(value.type)
  );
}

function answer(message: unknown, holder: Json): Choice {
  const finishReason = valueAt(holder, 'finish_reason | stop_reason | done_reason | generation_info.finish_reason');
  return { messages: [{ ...(message as Json), role: 'assistant' }], finishReason };
}

export function modelOf({ body }: Reply): unknown {
  return valueAt(
    body,
    'model | model_id | model_version | llm_output.model_name | response_metadata.model_name | response_metadata.model',
  );
}

export function usageOf({ body }: Reply): unknown {
  const usage = valueAt(body, 'usage | usage_metadata | llm_output.token_usage');
  // Ollama counts tokens at the top of its object.
  return usage ?? (body && 'eval_count' in body ? body : undefined);
}

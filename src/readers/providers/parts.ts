import { InputError } from '../../errors.js';
import type { ToolCall } from '../../hierarchy/call.js';
import { anyErrorOf, errorOf } from '../fields/call-fields.js';
import { decoded, isObject, type Json, objectsIn } from '../fields/literals.js';
import { quoted } from '../fields/names.js';
import { valueAt } from '../fields/paths.js';
import { isAbsent, textOf } from '../fields/values.js';

/** One part of a message's content, whichever provider wrote it. A tool's call and its result share an `id`. */
export type Part =
  | { kind: 'text' | 'reasoning'; text: string }
  | { kind: 'call'; id: unknown; call: ToolCall }
  | { kind: 'result'; id: unknown; name: unknown; result: unknown; error?: string }
  | { kind: 'media' | 'mark' };

const REASONING_TYPE = /thinking|reasoning/i;
const RESULT_TYPE = /tool.*(result|response|return|error)|function_?response|call_output|execution_?result/i;
const CALL_TYPE = /tool|[_n]call$|^function$|^executable_?code$/i;
const MEDIA_TYPE = /image|audio|video|file|document|blob|binary|uri$|inline_?data|search_?result/i;
/** Parts that only mark a place or a source, and that nobody hears. */
const MARK_TYPE = /^(step-|source|data-|cache_?point|thought_?signature|container_|mcp_|compaction)/i;
/** Gemini and Bedrock name a part by its one field. */
const NAMED_PART = /^(function|tool|reasoning|citations|guard|code_?execution|executable)/i;

/** A part that is not known is refused, since it may hold words that the user got. */
export function partOf(given: unknown): Part {
  if (!isObject(given)) return isAbsent(given) ? { kind: 'mark' } : { kind: 'text', text: textOf(given, 'text') };
  const filled = Object.keys(given).filter((name) => !isAbsent(given[name]));
  const stated = [given.type, given.part_kind].find(isText);
  const named = stated ? undefined : filled.find((name) => NAMED_PART.test(name) && isObject(given[name]));
  const [type, part] = [stated ?? named ?? filled.join(' '), named ? (given[named] as Json) : given];
  if (part.thought === true || REASONING_TYPE.test(type)) {
    const path =
      'thinking[].text | thinking | reasoning | reasoning_text.text | text | content[].text | content | summary[].text';
    return { kind: 'reasoning', text: [valueAt(part, path)].flat().filter(isText).join('\n') };
  }
  if (RESULT_TYPE.test(type)) return resultPart(part);
  if (CALL_TYPE.test(type)) return callPart(part);
  if (stated && MARK_TYPE.test(type)) return { kind: 'mark' };
  const text = named
    ? [valueAt(part, 'content[].text | text.text')].flat().join('')
    : valueAt(part, /text$|-prompt$/.test(type) ? 'text.value | text | content' : 'text | refusal | transcript');
  if (text !== undefined) return { kind: 'text', text: textOf(text, 'text') };
  if (MEDIA_TYPE.test(type)) return { kind: 'media' };
  if (MARK_TYPE.test(type) || filled.every((name) => /^(type|id|index)$/.test(name))) return { kind: 'mark' };
  throw new InputError(
    `a message has a part ${quoted([type])} that is not known, and may hold text: write it as {"type": "text", "text": ...}, or remove it`,
  );
}

export function callPart(fields: Json): Part & { kind: 'call' } {
  // The Vercel AI SDK puts a tool's name into the part's type.
  const inType = isText(fields.type) ? fields.type.replace(/^tool-(?!call$)/, '') : undefined;
  const own = isObject(fields.toolInvocation) ? fields.toolInvocation : fields;
  const name = [valueAt(own, 'function.name | name | tool_name | function'), inType].find(isText) ?? '';
  const given = decoded(valueAt(own, 'function.arguments | arguments | args | input | input_parameters | parameters'));
  const result = valueAt(own, 'result | output');
  const error = toolError(own, result);
  const call = { name, ...(given !== undefined && { arguments: given }), ...(result !== undefined && { result }) };
  return {
    kind: 'call',
    id: valueAt(own, 'call_id | tool_call_id | tool_use_id | id'),
    call: error ? { ...call, error } : call,
  };
}

/** Whether a part of a tool's message is a result with an id and a state of its own, and not a piece of one. */
export function isResultPart(part: unknown): part is Json {
  return isObject(part) && RESULT_TYPE.test([part.type, part.part_kind].find(isText) ?? Object.keys(part).join());
}

export function resultPart(given: Json): Part & { kind: 'result' } {
  const fields = objectsIn([valueAt(given, 'function_response | tool_result'), given])[0];
  const held = valueAt(fields, 'content | value | output | response | result');
  // The Vercel AI SDK wraps a result with its type.
  const value =
    isObject(held) && /^(error-)?(text|json|content)$/.test(String(held.type)) ? (held.value ?? held) : held;
  const texts = Array.isArray(value) ? value.map((part) => valueAt(part, 'text')) : [];
  const result = texts.length > 0 && texts.every(isText) ? texts.join('\n') : (value ?? '');
  const error = toolError(fields, result);
  return {
    kind: 'result',
    id: valueAt(fields, 'tool_call_id | tool_use_id | call_id | id'),
    name: valueAt(fields, 'name | tool_name'),
    result: isText(result) ? textOf(result || (error ?? ''), 'result') : result,
    error,
  };
}

/** Why a tool failed, by its own fields. Where they only say that it did, its result is the reason. */
function toolError(fields: Json, result: unknown): string | undefined {
  const states = [fields.status, fields.state, fields.outcome, fields.type, valueAt(fields, 'output.type')];
  const hasFailed =
    valueAt(fields, 'is_error | result.is_error | output.is_error') === true ||
    states.some((state) => isText(state) && /error|failed/.test(state));
  const stated = anyErrorOf(valueAt(fields, 'error | error_text | response.error'));
  return stated ?? (hasFailed ? (errorOf(result) ?? 'error') : undefined);
}

/** A list of calls to tools, in any provider's form. */
export function toolCallsIn(value: unknown): ToolCall[] | undefined {
  const calls = objectsIn(value).map((fields) => callPart(fields).call);
  return calls.length > 0 && calls.every(({ name }) => name) ? calls : undefined;
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}

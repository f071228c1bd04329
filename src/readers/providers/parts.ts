import type { ToolCall } from '../../hierarchy/call.js';
import { decoded, isObject, type Json, objectsIn } from '../fields/literals.js';
import { valueAt } from '../fields/paths.js';
import { isAbsent, textOf } from '../fields/values.js';

/** One part of a message's content, whichever provider wrote it. A tool's call and its result share an `id`. */
export type Part =
  | { kind: 'text' | 'reasoning'; text: string }
  | { kind: 'call'; id: unknown; call: ToolCall }
  | { kind: 'result'; id: unknown; name: unknown; result: unknown }
  | { kind: 'other' };

const RESULT_TYPE = /tool.*(result|response)|call_output/;
const CALL_TYPE = /tool|_call$|^function$/;

export function partOf(part: unknown): Part {
  if (!isObject(part)) return isAbsent(part) ? { kind: 'other' } : { kind: 'text', text: textOf(part, 'text') };
  const type = typeof part.type === 'string' ? part.type : '';
  if (part.thought === true || /thinking|reasoning/.test(type)) {
    const texts = [valueAt(part, 'thinking | reasoning | text | content[].text | content | summary[].text')].flat();
    return { kind: 'reasoning', text: texts.filter((text) => typeof text === 'string').join('\n') };
  }
  if (RESULT_TYPE.test(type)) return resultPart(part);
  if (CALL_TYPE.test(type)) return callPart(part);
  const text = part.text ?? part.refusal ?? (type === 'text' ? part.content : undefined);
  if (!isAbsent(text)) return { kind: 'text', text: textOf(text, 'text') };
  // Gemini and Bedrock name a part by its one field.
  const [call, result] = [valueAt(part, 'function_call | tool_use'), valueAt(part, 'function_response | tool_result')];
  return isObject(call) ? callPart(call) : isObject(result) ? resultPart(result) : { kind: 'other' };
}

export function callPart(fields: Json): Part & { kind: 'call' } {
  const name = [valueAt(fields, 'function.name | name | tool_name | function'), fields.type].find(isText) ?? '';
  const given = decoded(valueAt(fields, 'function.arguments | arguments | args | input | input_parameters'));
  const result = valueAt(fields, 'result | output');
  const call = { name, ...(given !== undefined && { arguments: given }), ...(result !== undefined && { result }) };
  return { kind: 'call', id: valueAt(fields, 'call_id | tool_call_id | tool_use_id | id'), call };
}

export function resultPart(fields: Json): Part {
  const given = valueAt(fields, 'content | value | output | response | result');
  const texts = Array.isArray(given) ? given.map((part) => valueAt(part, 'text')) : [];
  const result = texts.length > 0 && texts.every(isText) ? texts.join('\n') : (given ?? '');
  return {
    kind: 'result',
    id: valueAt(fields, 'tool_call_id | tool_use_id | call_id | id'),
    name: fields.name,
    result: isText(result) ? textOf(result || (valueAt(fields, 'error.message') ?? ''), 'result') : result,
  };
}

/** A list of calls to tools, in any provider's form. */
export function toolCallsIn(value: unknown): ToolCall[] | undefined {
  const calls = objectsIn(value).map((fields) => callPart(fields).call);
  return calls.length > 0 && calls.every(({ name }) => name) ? calls : undefined;
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}

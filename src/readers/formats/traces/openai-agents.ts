import { valueAt } from '../../fields/paths.js';
import type { Span } from '../../call.js';
import { traced } from './spans.js';

const KINDS: Record<string, Span['kind']> = { generation: 'model', response: 'model', function: 'tool' };

/** The traces and spans that the OpenAI Agents SDK exports. A trace's `group_id` names its dialog. */
export const openAiAgents = traced(
  { name: 'openai-agents', recognises: ({ object }) => object === 'trace' || object === 'trace.span' },
  (fields) => {
    const at = (path: string): unknown => valueAt(fields.span_data, path);
    return {
      kind: KINDS[String(at('type'))] ?? 'other',
      trace: valueAt(fields, 'trace_id | id'),
      id: fields.id,
      parent: fields.parent_id,
      session: fields.group_id,
      start: fields.started_at,
      end: fields.ended_at,
      error: fields.error,
      name: at('name'),
      model: at('model'),
      input: at('input'),
      output: at('output | response'),
      usage: at('usage'),
    };
  },
);

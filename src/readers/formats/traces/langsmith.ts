import type { Span } from '../../call.js';
import { flattened } from '../../documents.js';
import { failedStatus } from '../../fields/call-fields.js';
import { decoded, isObject, objectsIn } from '../../fields/literals.js';
import { scoresOf } from '../../fields/measures.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { traced } from './spans.js';

const KINDS = new Map<unknown, Span['kind']>([
  ['llm', 'model'],
  ['chat_model', 'model'],
  ['retriever', 'retriever'],
  ['tool', 'tool'],
]);
const READ = /^(?!(name|tags|traceid|sessionname)$)/i;

/** LangSmith's runs. Their `session_id` is the project; a dialog is named in the metadata. */
export const langsmith = traced(
  {
    name: 'langsmith',
    recordsIn(document) {
      const runs = objectsIn(document.runs ?? [document]);
      return runs.some((run) => hasNames(run, 'run_type')) && flattened(runs, 'child_runs');
    },
    recognises: (fields) => hasNames(fields, 'run_type', 'inputs'),
  },
  (fields, log) => {
    const at = (path: string): unknown => valueAt(fields, path);
    const [parent, metadata, feedback] = [
      at('parent_run_id'),
      at('extra.metadata | metadata'),
      decoded(at('feedback_stats')),
    ];
    const scores = isObject(feedback) ? Object.entries(feedback) : [];
    return {
      kind: KINDS.get(at('run_type')) ?? (parent || at('run_type') !== 'chain' ? 'other' : 'outer'),
      trace: at('trace_id | parent_run_id | id'),
      id: fields.id,
      parent,
      name: fields.name,
      session: valueAt(metadata, 'thread_id | session_id | conversation_id'),
      start: at('start_time'),
      end: at('end_time'),
      model:
        valueAt(metadata, 'ls_model_name') ?? at('extra.invocation_params.model | extra.invocation_params.model_name'),
      input: fields.inputs,
      output: fields.outputs,
      error: fields.error ?? failedStatus(fields.status),
      usage: at('total_tokens') ? fields : undefined,
      cost: at('total_cost'),
      scores: scoresOf(scores.map(([name, statistics]) => [name, valueAt(statistics, 'avg')])),
      meta: log.meta(fields, READ, metadata),
    };
  },
);

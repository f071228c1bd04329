import type { Span } from '../../call.js';
import { type Json, objectsIn } from '../../fields/literals.js';
import { scoresOf, secondsAsMilliseconds } from '../../fields/measures.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { traced } from './spans.js';

const TYPES = /^(GENERATION|SPAN|EVENT|AGENT|TOOL|CHAIN|RETRIEVER|EVALUATOR|EMBEDDING|GUARDRAIL)$/;
const KINDS = new Map<unknown, Span['kind']>([
  ['GENERATION', 'model'],
  ['RETRIEVER', 'retriever'],
  ['TOOL', 'tool'],
]);
const READ = /^(id|type|input|output|metadata|model|observations|scores|parent.*|.*(time|details|price|path))$/i;

/** Langfuse's traces and observations, from its API, its exports, and the download of one trace. */
export const langfuse = traced(
  {
    name: 'langfuse',
    recordsIn({ observations: given, ...rest }) {
      const observations = objectsIn(given ?? valueAt(rest.trace, 'observations'));
      const trace = objectsIn([rest.trace, rest]).find((each) => hasNames(each, 'id'));
      return (
        observations.some((each) => hasNames(each, 'trace_id', 'type')) && [
          trace && { ...trace, observations: [] },
          ...observations,
        ]
      );
    },
    recognises: (fields) => isObservation(fields) || isTrace(fields),
  },
  (fields, log, document) => {
    const at = (path: string): unknown => valueAt(fields, path);
    const { id, type, name, input, output } = fields;
    const parent = at('parent_observation_id');
    const kind = KINDS.get(type) ?? (parent || type === 'EMBEDDING' || type === 'EVENT' ? 'other' : 'outer');
    const scores = objectsIn(fields.scores ?? document?.scores).filter((score) => {
      const observation = valueAt(score, 'observation_id');
      return observation === undefined ? kind === 'outer' || !parent : observation === id;
    });
    // A trace has no end, and gives its latency in seconds.
    const latency = type === undefined ? { latency_ms: secondsAsMilliseconds(fields.latency) } : undefined;
    return {
      kind,
      id,
      parent,
      name,
      input,
      output,
      trace: at('trace_id | id'),
      session: at('session_id'),
      start: at('start_time | timestamp'),
      end: at('end_time'),
      model: at('model | provided_model_name'),
      error: fields.level === 'ERROR' ? at('status_message') || 'error' : undefined,
      usage: at('usage_details.total') === undefined ? at('usage | usage_details') : at('usage_details'),
      cost: at('cost_details.total | total_cost | calculated_total_cost'),
      scores: scoresOf(scores.map((score) => [score.name, score.value])),
      meta: Object.assign(log.meta(fields, READ, fields.metadata), latency),
    };
  },
);

function isObservation(fields: Json): boolean {
  return hasNames(fields, 'trace_id') && TYPES.test(String(fields.type)) && !hasNames(fields, 'response');
}

function isTrace(fields: Json): boolean {
  const marks = [['html_path'], ['bookmarked'], ['public'], ['observations'], ['name', 'session_id', 'tags']];
  return hasNames(fields, 'id', 'timestamp', 'input', 'output') && marks.some((names) => hasNames(fields, ...names));
}

import { InputError } from '../../../errors.js';
import { decoded, type Json, objectsIn } from '../../fields/literals.js';
import { scoresOf, secondsAsMilliseconds, tokenCounts } from '../../fields/measures.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { numberOf } from '../../fields/values.js';
import { translated } from './log-reader.js';

const READ = /^(actualoutput|turns|metricsdata|additionalmetadata|metadata)$/i;

/** DeepEval's goldens and test runs, of single turns or of conversations. */
export const deepeval = translated(
  'deepeval',
  (fields) =>
    !hasNames(fields, 'response') &&
    !hasNames(fields, 'messages') &&
    (hasNames(fields, 'input', 'actual_output') ||
      hasNames(fields, 'scenario', 'turns') ||
      hasNames(fields, 'metrics_data', 'turns')),
  (fields, reader) => {
    const at = (path: string): unknown => valueAt(fields, path);
    const scores = objectsIn(at('metrics_data')).map(({ name, score }) => [name, score] as const);
    const shared = {
      id: fields.id,
      system: at('system | model | model_name'),
      dialog: at('dialog | dialog_id | conversation_id'),
      ratings: fields.ratings,
      expect: fields.expect,
      meta: {
        ...reader.meta(fields, READ, at('additional_metadata | metadata')),
        ...tokenCounts(fields),
        ...scoresOf([['success', fields.success], ...scores]),
        latency_ms: secondsAsMilliseconds(at('completion_time')),
        cost: numberOf(at('token_cost')),
      },
    };
    if (fields.turns) return [{ ...shared, messages: decoded(fields.turns), instructions: at('chatbot_role') }];
    const [response, { error }] = [at('actual_output'), fields];
    if (response === undefined && !error && !reader.isMapped('response')) {
      throw new InputError('"actual_output" is null, so no system has answered this DeepEval golden: fill it in first');
    }
    const knowledge = passagesIn(fields, 'retrieval_context') ?? passagesIn(fields, 'context');
    const reference = at('expected_output | reference');
    return [
      { ...shared, request: fields.input, response, error, reference, knowledge, tool_calls: at('tools_called') },
    ];
  },
);

/** DeepEval joins passages with a bar in CSV and JSON Lines. */
function passagesIn(fields: Json, name: string): unknown {
  const passages = decoded(valueAt(fields, name));
  return typeof passages === 'string' ? passages.split('|') : passages;
}

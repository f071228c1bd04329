import { InputError } from '../../../errors.js';
import { errorOf, instructionsOf, knowledgeIn } from '../../fields/call-fields.js';
import { expectationsOf } from '../../fields/expectations.js';
import { decoded, isObject, objectsIn } from '../../fields/literals.js';
import { scoresOf, secondsAsMilliseconds, tokenCounts } from '../../fields/measures.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { nameOf, numberOf } from '../../fields/values.js';
import { toolCallsIn } from '../../providers/parts.js';
import type { Exchange } from '../exchange.js';
import { exchanges } from './log.js';

const READ = /^(actualoutput|turns|metricsdata|additionalmetadata|metadata)$/i;
const LISTS = ['test_cases', 'conversational_test_cases'];

/** DeepEval's goldens and test runs, of single turns or of conversations. */
export const deepeval = exchanges(
  {
    name: 'deepeval',
    recordsIn(document) {
      const run = isObject(document.testRunData) ? document.testRunData : document;
      return hasNames(run, ...LISTS) && LISTS.flatMap((name) => objectsIn(valueAt(run, name)));
    },
    recognises: (fields) =>
      !hasNames(fields, 'response') &&
      !hasNames(fields, 'messages') &&
      [
        ['input', 'actual_output'],
        ['scenario', 'turns'],
        ['metrics_data', 'turns'],
      ].some((names) => hasNames(fields, ...names)),
  },
  (fields, log) => {
    const at = (path: string): unknown => valueAt(fields, path);
    const { values, messages, mapped } = log.file;
    const scores = objectsIn(at('metrics_data')).map(({ name, score }) => [name, score] as const);
    const shared: Exchange = {
      id: nameOf(fields.id),
      system: nameOf(at('system | model | model_name')),
      dialog: nameOf(at('dialog | dialog_id | conversation_id')),
      ratings: values.ratings(fields, 'ratings'),
      expect: expectationsOf(fields.expect),
      meta: {
        ...log.meta(fields, READ, at('additional_metadata | metadata')),
        ...tokenCounts(fields),
        ...scoresOf([['success', fields.success], ...scores]),
        latency_ms: secondsAsMilliseconds(at('completion_time')),
        cost: numberOf(at('token_cost')),
      },
    };
    if (fields.turns)
      return [
        {
          ...shared,
          chat: messages.chat(objectsIn(fields.turns), 'turns'),
          instructions: instructionsOf(at('chatbot_role')),
        },
      ];
    const [response, error] = [at('actual_output'), errorOf(fields.error)];
    if (response === undefined && !error && !mapped.has('response'))
      throw new InputError('"actual_output" is null, so no system has answered this DeepEval golden: fill it in first');
    // DeepEval joins passages with a bar in CSV and JSON Lines.
    const passages = decoded(at('retrieval_context | context'));
    const knowledge = knowledgeIn(typeof passages === 'string' ? passages.split('|') : passages);
    const references = [at('expected_output | reference')].flat().filter((text) => typeof text === 'string');
    return [
      {
        ...shared,
        sent: log.sent(fields.input),
        response,
        error,
        references,
        knowledge,
        toolCalls: toolCallsIn(at('tools_called')),
      },
    ];
  },
);

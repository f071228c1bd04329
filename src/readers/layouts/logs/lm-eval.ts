import { InputError } from '../../../errors.js';
import type { Row } from '../../../hierarchy/rows.js';
import { decoded, isObject } from '../../fields/literals.js';
import { scoresOf } from '../../fields/measures.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { nameOf } from '../../fields/values.js';
import type { Layout } from '../layout.js';
import { LogReader } from './log-reader.js';

/** The samples of lm-evaluation-harness. It logs a document once for each filter, and each filter has its own scores. */
export const lmEval: Layout = {
  name: 'lm-eval',
  recognises: (_, __, { fields }) => hasNames(fields, 'doc_id', 'arguments', 'resps'),
  start(input) {
    const reader = new LogReader(input);
    const documents = new Map<string, { rows: Row[]; number: number; filters: Set<string> }>();
    return {
      take(record, number) {
        const { fields } = record;
        const at = (path: string): unknown => valueAt(fields, path);
        if (!isObject(decoded(at('arguments.gen_args_0.arg_1 | arguments[0][1]')))) {
          throw new InputError(
            '"resps" holds log-likelihoods, not replies: use the samples of an lm-evaluation-harness task of the type generate_until',
          );
        }
        const [id, filter] = [String(nameOf(fields.doc_id)), nameOf(fields.filter) ?? 'none'];
        const metrics = [
          decoded(fields.metrics) ??
            Object.keys(fields).filter((name) => name !== 'doc_id' && typeof fields[name] === 'number'),
        ]
          .flat()
          .map(String);
        const scores = scoresOf(metrics.map((name) => [filter === 'none' ? name : `${name}_${filter}`, fields[name]]));
        const known = documents.get(id);
        if (known?.filters.has(filter))
          throw new InputError(`document ${id} is here twice: keep each task and run in a file of its own`);
        if (known) {
          known.filters.add(filter);
          known.rows[0].meta = { ...known.rows[0].meta, ...scores };
          input.notes.count('rows that repeat a document under another filter, and only add their scores');
          return undefined;
        }
        const texts = [at('resps[0]')].flat().map((text) => (typeof text === 'string' ? text.trim() : text));
        const own = {
          id,
          turn: 1,
          request: at('arguments.gen_args_0.arg_0 | arguments[0][0]'),
          response: texts.length === 1 ? texts[0] : { choices: texts.map((text) => ({ text, finish_reason: null })) },
          reference: [decoded(fields.target)].flat().flatMap((target) => nameOf(target) ?? []),
          meta: scores,
        };
        documents.set(id, { rows: reader.take(record, own, number), number, filters: new Set([filter]) });
        return undefined;
      },
      *finish() {
        for (const { rows, number } of documents.values()) for (const row of rows) yield { row, number, records: 1 };
      },
    };
  },
};

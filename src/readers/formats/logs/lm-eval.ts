import { InputError } from '../../../errors.js';
import type { LoggedCall } from '../../call.js';
import { decoded, isObject } from '../../fields/literals.js';
import { scoresOf } from '../../fields/measures.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { nameOf } from '../../fields/values.js';
import { logFormat } from './log.js';

/** The samples of lm-evaluation-harness. It logs a document once for each filter, and each filter has its own scores. */
export const lmEval = logFormat(
  { name: 'lm-eval', recognises: (fields) => hasNames(fields, 'doc_id', 'arguments', 'resps') },
  (log) => {
    const documents = new Map<string, { calls: LoggedCall[]; filters: Set<string> }>();
    return {
      take(fields, place) {
        const at = (path: string): unknown => valueAt(fields, path);
        if (!isObject(decoded(at('arguments.gen_args_0.arg_1 | arguments[0][1]')))) {
          throw new InputError(
            '"resps" holds log-likelihoods, not replies: use the samples of an lm-evaluation-harness task of the type generate_until',
          );
        }
        const [id, filter] = [String(nameOf(fields.doc_id)), nameOf(fields.filter) ?? 'none'];
        const numbers = Object.keys(fields).filter((name) => name !== 'doc_id' && typeof fields[name] === 'number');
        const metrics = [decoded(fields.metrics) ?? numbers].flat().map(String);
        const meta = scoresOf(metrics.map((name) => [filter === 'none' ? name : `${name}_${filter}`, fields[name]]));
        const known = documents.get(id);
        if (known?.filters.has(filter))
          throw new InputError(`document ${id} is here twice: keep each task and run in a file of its own`);
        if (known) {
          known.filters.add(filter);
          known.calls[0].reply.meta = { ...known.calls[0].reply.meta, ...meta };
          log.file.notes.count('rows that repeat a document under another filter, and only add their scores');
          return [];
        }
        const texts = [at('resps[0]')].flat().map((text) => (typeof text === 'string' ? text.trim() : text));
        const response =
          texts.length === 1 ? texts[0] : { choices: texts.map((text) => ({ text, finish_reason: null })) };
        const sent = log.sent(at('arguments.gen_args_0.arg_0 | arguments[0][0]'));
        const references = [decoded(fields.target)].flat().flatMap((target) => nameOf(target) ?? []);
        const calls = log.calls({ id, turn: 1, sent, response, references, meta }, fields, place);
        documents.set(id, { calls, filters: new Set([filter]) });
        return [];
      },
      finish: () =>
        Array.from(documents.values(), ({ calls }) => ({ place: calls[0].place, records: 1, read: () => calls })),
    };
  },
);

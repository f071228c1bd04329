import { parseMap } from '../../fields/columns.js';
import { ROLES, withPlainNames } from '../../fields/names.js';
import { hasAny, type Layout } from '../layout.js';
import { RowReader } from '../row-reader.js';
import { isSystemPrompt } from '../system-field.js';

/** Beside one of these, `instruction` is more likely a system prompt. */
const OTHER_PROMPTS = ['messages', 'conversations', 'prompt', 'question', 'query', 'user_input', 'request'];

/** Alpaca's rows and AlpacaEval's outputs. The partner says `instruction`, then `input`; `generator` names the system. */
export const alpaca: Layout = {
  name: 'alpaca',
  // Dolly's rows have a `category`, and a passage as their `context`. Any other `context` is what the partner said.
  recognises: (first, { options }) =>
    typeof first.instruction === 'string' &&
    !parseMap(options.map).has('context') &&
    !hasAny(first, OTHER_PROMPTS) &&
    (!hasAny(first, ['context']) || hasAny(first, ['category'])),
  start(input) {
    const reader = new RowReader(input, { request: ['request'] });
    const isSystemMapped = parseMap(input.options.map).has('system');
    return {
      take(record, number) {
        const fields = { ...record.fields };
        const plain = withPlainNames(fields);
        fields.request = [plain.instruction, plain.input].filter((text) => text && typeof text === 'string').join('\n');
        if (!isSystemMapped && (isSystemPrompt(fields.system) || (fields.system === '' && 'history' in plain))) {
          fields.system_prompt = fields.system;
          delete fields.system;
        }
        if (plain.generator && !hasAny(withPlainNames(fields), ['system', ...ROLES.system]))
          fields.system = plain.generator;
        return reader.take({ ...record, fields }, number);
      },
      finish: () => reader.finish(),
    };
  },
};

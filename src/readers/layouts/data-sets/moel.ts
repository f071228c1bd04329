import { parseMap } from '../../fields/columns.js';
import { quoted } from '../../fields/names.js';
import { hasAny, type Layout } from '../layout.js';
import { RowReader } from '../row-reader.js';

const NOT_A_SYSTEM = /^(context|ref|situation)$|emotion|concept/i;

/** MoEL's comparison of systems: blocks like CEM's, with a line for each system under its name. */
export const moel: Layout = {
  name: 'moel',
  recognises: (first, { format, options }) =>
    format === 'cem' && !hasAny(first, ['greedy', 'beam']) && !parseMap(options.map).has('response'),
  start(input) {
    const reader = new RowReader(input, { reference: ['ref'] });
    return {
      take({ line, fields }, number) {
        const entries = Object.entries(fields);
        const shared = Object.fromEntries(entries.filter(([name]) => NOT_A_SYSTEM.test(name)));
        const replies = entries.filter(([name]) => !NOT_A_SYSTEM.test(name));
        input.notes.once(`read as the replies of the systems ${quoted(replies.map(([name]) => name))}`);
        return replies.flatMap(([system, response]) =>
          reader.take({ line, fields: { ...shared, system, response } }, number),
        );
      },
    };
  },
};

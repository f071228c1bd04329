import { parseMap } from '../../fields/columns.js';
import { withPlainNames } from '../../fields/names.js';
import { RowReader } from '../row-reader.js';
import { hasAll, type Layout } from '../layout.js';

/** CEM's results. Its own evaluation reads `Greedy`, so that is the response where there is a `Beam` too. */
export const cem: Layout = {
  name: 'cem',
  recognises: (first, { format }) => format === 'cem' || (hasAll(first, 'greedy', 'ref') && !hasAll(first, 'response')),
  start(input) {
    let reader: RowReader | undefined;
    return {
      take(record) {
        if (!reader) {
          const first = withPlainNames(record.fields);
          if (hasAll(first, 'greedy', 'beam') && !parseMap(input.options.map).has('response')) {
            input.notes.once('"Greedy" is scored; for the other, use --map response=Beam');
          }
          reader = new RowReader(input, {
            response: [hasAll(first, 'greedy') ? 'greedy' : 'beam'],
            reference: ['ref'],
          });
        }
        return reader.take(record);
      },
    };
  },
};

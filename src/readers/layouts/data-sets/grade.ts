import { plainName } from '../../fields/names.js';
import { RowReader } from '../row-reader.js';
import { splitItems } from '../../fields/values.js';
import { hasAll, type Layout } from '../layout.js';

/** GRADE's human judgements, which rate how coherent a response is with its context. */
export const grade: Layout = {
  name: 'grade',
  recognises: (first) => hasAll(first, 'context', 'response', 'humanscores'),
  start(input) {
    const reader = new RowReader(input, { system: ['system', 'dialogmodel'] });
    return {
      take({ line, fields }) {
        const entries = Object.entries(fields).map(([name, value]): [string, unknown] => {
          if (plainName(name) === 'humanscores') return ['rating.HumanScores', value];
          return [name, plainName(name) === 'context' && typeof value === 'string' ? splitItems(value) : value];
        });
        return reader.take({ line, fields: Object.fromEntries(entries) });
      },
    };
  },
};

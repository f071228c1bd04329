import { RowReader } from '../row-reader.js';
import { hasPrefix } from '../../fields/speakers.js';
import { hasAll, type Layout } from '../layout.js';
import { takeTranscript } from './transcripts.js';

/** FED: rated turns and, where there is no `response`, rated dialogs. */
export const fed: Layout = {
  name: 'fed',
  recognises: (first) => hasPrefix(first.context) && hasAll(first, 'annotations'),
  start(input) {
    const reader = new RowReader(input, { ratings: ['ratings', 'annotations'] });
    return { take: (record) => takeTranscript(reader, record, true) };
  },
};

import { RowReader } from '../row-reader.js';
import { hasAll, type Layout } from './layout.js';
import { takeTranscript } from './transcripts.js';

/** The data sets of DSTC10's track 5. `dialogue_id` names the dialog, since submissions are joined on it. */
export const dstc10: Layout = {
  name: 'dstc10',
  recognises: (first) =>
    hasAll(first, 'dialogue_id') &&
    (hasAll(first, 'annotations') || Array.isArray(first.dialog ?? first.dialogue)) &&
    !hasAll(first, 'messages'),
  start(reading) {
    const reader = new RowReader(reading, {
      dialog: ['dialogue_id'],
      system: ['system', 'model', 'model_name'],
      messages: ['dialog', 'dialogue'],
      ratings: ['ratings', 'annotations'],
    });
    return { take: (record) => takeTranscript(reader, record, false) };
  },
};

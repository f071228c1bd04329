import { isObject } from '../../fields/literals.js';
import { RowReader } from '../row-reader.js';
import { hasAll, type Layout } from '../layout.js';
import { takeTranscript } from './transcripts.js';

const isList = (value: unknown): boolean =>
  Array.isArray(value) || (typeof value === 'string' && value.startsWith('[{'));
const isMap = (value: unknown): boolean => isObject(value) || (typeof value === 'string' && value.startsWith('{'));

/** The data sets of DSTC10's track 5. `dialogue_id` names the dialog, since submissions are joined on it. */
export const dstc10: Layout = {
  name: 'dstc10',
  recognises: (first) =>
    hasAll(first, 'dialogue_id') &&
    (hasAll(first, 'dialog') || hasAll(first, 'dialogue')
      ? isList(first.dialog ?? first.dialogue)
      : isMap(first.annotations)) &&
    !hasAll(first, 'messages'),
  start(input) {
    const reader = new RowReader(input, {
      dialog: ['dialogue_id'],
      system: ['system', 'model', 'model_name'],
      messages: ['dialog', 'dialogue'],
      ratings: ['ratings', 'annotations'],
    });
    return { take: (record) => takeTranscript(reader, record, false) };
  },
};

import { RowReader } from '../row-reader.js';
import { hasAll, type Layout } from '../layout.js';

/** ESConv's `gen.json`, where `response` is the reference. The turns of a conversation share a `sample_id`. */
export const esconv: Layout = {
  name: 'esconv',
  recognises: (first) => hasAll(first, 'sample_id', 'post', 'response', 'generation'),
  start(input) {
    input.notes.once('read as ESConv output: "generation" is scored, and "response" is its reference');
    return new RowReader(input, {
      response: ['generation'],
      reference: ['response'],
      context: ['post'],
      dialog: ['sample_id'],
    });
  },
};

import { RowReader } from './row-reader.js';
import type { Layout } from './layout.js';

/** A turn or a whole dialog per row: dialeval's own shapes, chat logs, and tables with any column names. */
export const rows: Layout = {
  name: 'rows',
  recognises: () => true,
  start: (input) => new RowReader(input),
};

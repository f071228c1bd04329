import type { DialogRow } from '../../../hierarchy/rows.js';
import { plainName, ROLES } from '../../fields/names.js';
import { RowReader } from '../row-reader.js';
import { hasPrefix } from '../../fields/speakers.js';
import { hasAny, type Layout } from '../layout.js';
import { takeTranscript } from './transcripts.js';

const DIMENSIONS = [
  ...['human_(overall)', 'overall', 'coherent', 'error_recovery', 'consistent', 'diverse', 'topic_depth'],
  ...['likeable', 'understanding', 'flexible', 'informative', 'inquisitive'],
];

interface Rated {
  row: DialogRow;
  number: number;
  records: number;
  ratings: Map<string, number[]>;
}

/** DSTC9's interactive track: a file per bot and a row per rater, so that rows with equal `context` are one dialog. */
export const dstc9: Layout = {
  name: 'dstc9',
  recognises: (first) =>
    hasPrefix(first.context) && hasAny(first, DIMENSIONS) && !hasAny(first, ['response', ...ROLES.response]),
  start(input) {
    const reader = new RowReader(input);
    const dialogs = new Map<string, Rated>();
    return {
      take({ line, fields }, number) {
        const columns = reader.columns(fields);
        const dimensions = columns.groups.meta.filter(([name]) => DIMENSIONS.includes(plainName(name)));
        const ratings = reader.values.ratings(fields, columns.of.ratings, [...dimensions, ...columns.groups.ratings]);
        const key = JSON.stringify([reader.id(fields, columns, 'system'), fields[columns.of.context ?? 'context']]);
        let dialog = dialogs.get(key);
        if (!dialog) {
          const rest = Object.entries(fields).filter(([name]) => !DIMENSIONS.includes(plainName(name)));
          const row = takeTranscript(reader, { line, fields: Object.fromEntries(rest) }, true) as DialogRow;
          dialogs.set(key, (dialog = { row, number, records: 0, ratings: new Map() }));
        }
        dialog.records++;
        for (const [name, values] of Object.entries(ratings ?? {})) {
          dialog.ratings.set(name, [...(dialog.ratings.get(name) ?? []), ...values]);
        }
        return undefined;
      },
      *finish() {
        for (const { row, number, records, ratings } of dialogs.values()) {
          yield { row: { ...row, dialogRatings: Object.fromEntries(ratings) }, number, records };
        }
      },
    };
  },
};

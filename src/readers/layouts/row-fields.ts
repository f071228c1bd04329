import type { Predictions, Ratings } from '../../hierarchy/levels.js';
import type { Annotations } from '../../hierarchy/rows.js';
import { ColumnFinder, type ColumnNames, type Columns } from '../fields/columns.js';
import type { Json } from '../fields/literals.js';
import { tokenCounts } from '../fields/measures.js';
import { metaOf } from '../fields/messages.js';
import type { Role } from '../fields/names.js';
import { predictionsOf } from '../fields/predictions.js';
import { idOf, isAbsent, Values } from '../fields/values.js';
import { ExchangeReader } from './exchange.js';
import type { InputFile } from './layout.js';
import { SystemField } from './system-field.js';

/** Reads the single fields of a file's rows, whatever shape the rows have. */
export class RowFields {
  readonly values: Values;
  readonly exchange: ExchangeReader;
  readonly systems: SystemField;
  private readonly finder: ColumnFinder;

  constructor(
    readonly input: InputFile,
    ownNames?: ColumnNames,
    roles?: readonly Role[],
  ) {
    const { options, notes, cells } = input;
    this.values = new Values(cells, notes);
    this.finder = new ColumnFinder(options, notes, ownNames, roles);
    this.systems = new SystemField(input);
    this.exchange = new ExchangeReader(input, this.values);
  }

  columns(fields: Json): Columns {
    return this.finder.find(fields);
  }

  id(fields: Json, { of }: Columns, role: Role): string | undefined {
    const column = of[role];
    return column === undefined ? undefined : idOf(fields[column], column);
  }

  references(fields: Json, { of, moreReferences }: Columns): string[] | undefined {
    const columns = of.reference === undefined ? moreReferences : [of.reference, ...moreReferences];
    if (columns.length === 0) return undefined;
    if (this.input.cells && columns.every((column) => fields[column] === '')) {
      this.input.notes.count('rows with an empty reference cell, read as having no reference');
    }
    // This runs for every row, and flatMap would take a twentieth of the time of reading.
    return columns.reduce<string[]>(
      (all, column) => all.concat(this.values.references(fields[column], column) ?? []),
      [],
    );
  }

  meta(fields: Json, { groups, details }: Columns): Json | undefined {
    if (groups.meta.length === 0) return undefined;
    const entries = groups.meta.map(([name, column]) => [name, this.values.meta(fields[column])] as const);
    const meta = metaOf(entries.filter(([, value]) => !isAbsent(value)));
    return details.usage === undefined ? meta : { ...tokenCounts(fields[details.usage]), ...meta };
  }

  dialogRatings(fields: Json, { of, groups }: Columns): Ratings | undefined {
    return this.values.ratings(fields, of.dialog_ratings, groups.dialog_ratings);
  }

  annotations(fields: Json, columns: Columns): Annotations {
    return {
      references: this.references(fields, columns),
      ratings: this.values.ratings(fields, columns.of.ratings, columns.groups.ratings),
      meta: this.meta(fields, columns),
      signals: this.signals(fields, columns, 'signals'),
      referenceSignals: this.signals(fields, columns, 'reference_signals'),
    };
  }

  private signals(
    fields: Json,
    { of, groups }: Columns,
    role: 'signals' | 'reference_signals',
  ): Predictions | undefined {
    const all = of[role];
    if (all === undefined && groups[role].length === 0) return undefined;
    const inner = all === undefined ? [] : Object.entries(this.values.object(fields[all], all) ?? {});
    return predictionsOf([...inner, ...groups[role].map(([name, column]) => [name, fields[column]] as const)]);
  }
}

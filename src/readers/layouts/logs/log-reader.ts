import type { LocatedRecord } from '../../containers/container.js';
import { definedFields } from '../../fields/call-fields.js';
import { parseMap } from '../../fields/columns.js';
import { decoded, isObject, type Json } from '../../fields/literals.js';
import { CALL_ROLES, plainName, type Role, withPlainNames } from '../../fields/names.js';
import { isAbsent, Values } from '../../fields/values.js';
import type { LinkedRow } from '../../joining/link.js';
import type { InputFile, Layout } from '../layout.js';
import { RowReader } from '../row-reader.js';

/** Another tool's record under dialeval's own names. */
export type OwnRow = Partial<Record<Role, unknown>> & { meta?: Json };

const CERTAIN_ROLES: readonly Role[] = ['system', ...(Object.keys(CALL_ROLES) as Role[])];
const LIST_ROLES: readonly Role[] = ['context', 'reference', 'messages'];

/** Reads the rows into which a layout translates another tool's records. The user's `--map` wins over the translation. */
export class LogReader {
  private readonly mapped: ReadonlyMap<Role, string>;
  private readonly reader: RowReader;
  private readonly values: Values;
  private isRetyped: boolean | undefined;

  constructor(private readonly input: InputFile) {
    this.mapped = parseMap(input.options.map);
    this.values = new Values(input.cells, input.notes);
    const map = [...new Set([...CERTAIN_ROLES, ...this.mapped.keys()])].map((role) => `${role}=${role}`);
    this.reader = new RowReader({ ...input, cells: false, options: { ...input.options, map } });
  }

  /** `optional` is a role that keeps the translation's value where the user's column has none. */
  take({ line, fields }: LocatedRecord, own: OwnRow, number: number, optional?: Role): LinkedRow[] {
    const given = (column: string): unknown => {
      const name = Object.keys(fields).find((each) => plainName(each) === plainName(column));
      return name === undefined ? undefined : fields[name];
    };
    const row: Json = { ...own, meta: definedFields(own.meta ?? {}) };
    if (this.mapped.has('context')) delete row.request;
    for (const [role, column] of this.mapped) {
      const value = LIST_ROLES.includes(role) ? this.values.list(given(column), column) : given(column);
      if (role !== optional || value !== undefined) row[role] = value;
    }
    const { ratingColumns = [], dialogRatingColumns = [] } = this.input.options;
    for (const column of [...ratingColumns, ...dialogRatingColumns]) row[column] = given(column);
    return this.reader.take({ line, fields: definedFields(row) ?? {} }, number);
  }

  isMapped(role: Role): boolean {
    return this.mapped.has(role);
  }

  /** A record's fields as the tool wrote them. A table has empty cells for null, and its header may have been retyped. */
  filled({ fields }: LocatedRecord, recognises: (fields: Json) => boolean): Json {
    if (!this.input.cells) return fields;
    this.isRetyped ??= !recognises(fields);
    const entries = Object.entries(this.isRetyped ? withPlainNames(fields) : fields);
    return Object.fromEntries(entries.filter(([, value]) => value !== ''));
  }

  /** The metadata of a record: what is inside `inner`, and its fields but for those that `read` matches. */
  meta(fields: Json, read: RegExp, inner?: unknown): Json {
    const own = Object.entries(fields)
      .filter(([name, value]) => !isAbsent(value) && !read.test(name.replaceAll('_', '')))
      .map(([name, value]): [string, unknown] => [name, this.values.meta(value)]);
    const more = decoded(inner);
    return { ...(isObject(more) && more), ...Object.fromEntries(own) };
  }
}

/** A layout whose records each translate into rows by themselves. */
export function translated(
  name: string,
  recognises: (fields: Json) => boolean,
  translate: (fields: Json, reader: LogReader, document?: Json) => OwnRow[],
): Layout {
  return {
    name,
    recognises: (first, { cells }, { fields }) => recognises(fields) || (cells && recognises(first)),
    start(input) {
      const reader = new LogReader(input);
      return {
        take: (record, number) =>
          translate(reader.filled(record, recognises), reader, record.document).flatMap((own) =>
            reader.take(record, own, number),
          ),
      };
    },
  };
}

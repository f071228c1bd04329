import { InputError } from '../../../errors.js';
import type { LoggedCall, Place } from '../../call.js';
import { definedFields } from '../../fields/call-fields.js';
import { namedColumns } from '../../fields/columns.js';
import { decoded, isObject, type Json } from '../../fields/literals.js';
import { type Role, withPlainNames } from '../../fields/names.js';
import { camelCase } from '../../fields/paths.js';
import { isAbsent } from '../../fields/values.js';
import type { InputFile } from '../../input-file.js';
import { callsOf, type Exchange, type Sent, sentIn } from '../exchange.js';
import type { Adapter, Format } from '../format.js';
import { RowFields } from '../rows/row-fields.js';

/** The parts of an exchange that are not named after the role that `--map` gives. */
const PARTS: Partial<Record<Role, keyof Exchange>> = {
  reference: 'references',
  context: 'sent',
  request: 'sent',
  messages: 'chat',
};

/** Helps an adapter to read another tool's log. */
export class Log {
  /** Reads the columns that the user names, which win over the adapter's own reading. */
  private readonly named: RowFields | undefined;

  constructor(readonly file: InputFile) {
    const hasNamed = file.mapped.size + namedColumns(file.options).length > 0;
    this.named = hasNamed ? new RowFields(file, {}, [...file.mapped.keys()]) : undefined;
  }

  /** The calls of an exchange that was made of the record `fields`. */
  calls(exchange: Exchange, fields: Json, place: Place): LoggedCall[] {
    const calls = callsOf(this.withNamed(exchange, fields), place);
    if (calls.length === 0)
      throw new InputError('this record has no reply and no error: leave it out with --skip-invalid');
    return calls;
  }

  /** An exchange with the user's columns in it. `optional` is a role that keeps its value where the user's column has none. */
  withNamed(exchange: Exchange, fields: Json, optional?: Role): Exchange {
    exchange.meta &&= definedFields(exchange.meta);
    if (!this.named) return exchange;
    const { messages } = this.named.columns(fields).of;
    const own = this.named.whole(fields);
    if (messages) own.chat = this.file.messages.chat(this.file.values.list(fields[messages], messages) ?? [], messages);
    const parts = [...this.file.mapped.keys()]
      .filter((role) => role !== optional || own[role as keyof Exchange] !== undefined)
      .map((role) => PARTS[role] ?? (camelCase(role) as keyof Exchange));
    const ratings = definedFields({ ratings: own.ratings, dialogRatings: own.dialogRatings });
    return { ...exchange, ...ratings, ...Object.fromEntries(parts.map((part) => [part, own[part]])) };
  }

  sent(given: unknown): Sent | undefined {
    return sentIn(given, 'input', this.file);
  }

  /** The metadata of a record: what is inside `inner`, and its fields but for those that `read` matches. */
  meta(fields: Json, read: RegExp, inner?: unknown): Json {
    const own = Object.entries(fields)
      .filter(([name, value]) => !isAbsent(value) && !read.test(name.replaceAll('_', '')))
      .map(([name, value]): [string, unknown] => [name, this.file.values.meta(value)]);
    const more = decoded(inner);
    return { ...(isObject(more) && more), ...Object.fromEntries(own) };
  }
}

/** What tells a tool's log from others. */
export interface LogForm extends Pick<Format, 'name' | 'recordsIn'> {
  recognises(fields: Json): boolean;
}

/** A format whose adapter gets each record as the tool wrote it. A table has empty cells for null, and its header may have been retyped. */
export function logFormat(form: LogForm, start: (log: Log) => Adapter): Format {
  return {
    ...form,
    recognises: (first, { cells }, fields) => form.recognises(fields) || (cells && form.recognises(first)),
    start(file) {
      const adapter = start(new Log(file));
      if (!file.cells) return adapter;
      let isRetyped: boolean | undefined;
      return {
        ...adapter,
        take(fields, place, document) {
          isRetyped ??= !form.recognises(fields);
          const filled = Object.entries(isRetyped ? withPlainNames(fields) : fields).filter(
            ([, value]) => value !== '',
          );
          return adapter.take(Object.fromEntries(filled), place, document);
        },
      };
    },
  };
}

/** A log whose records each give their exchanges by themselves. */
export function exchanges(form: LogForm, read: (fields: Json, log: Log, document?: Json) => Exchange[]): Format {
  return logFormat(form, (log) => ({
    take: (fields, place, document) =>
      read(fields, log, document).flatMap((exchange) => log.calls(exchange, fields, place)),
  }));
}

import type { Predictions } from '../../../hierarchy/levels.js';
import { callOf, errorOf, failedStatus } from '../../fields/call-fields.js';
import { ColumnFinder, type ColumnNames, type Columns } from '../../fields/columns.js';
import { malformedExpectation } from '../../fields/expectations.js';
import { decoded, isObject, type Json } from '../../fields/literals.js';
import { timeOf, tokenCounts } from '../../fields/measures.js';
import { metaOf } from '../../fields/messages.js';
import type { Role } from '../../fields/names.js';
import { valueAt } from '../../fields/paths.js';
import { predictionsOf } from '../../fields/predictions.js';
import { idOf, isAbsent, nameOf, turnNumberOf } from '../../fields/values.js';
import type { InputFile } from '../../input-file.js';
import type { Exchange } from '../exchange.js';
import { readSent } from './sent.js';

/** Reads the fields of rows under dialeval's names, the usual ones of other tools, or those that `--map` gives. */
export class RowFields extends ColumnFinder {
  /** Whether the latest `expect` was an object. */
  private hadExpectations: boolean | undefined;

  constructor(
    readonly file: InputFile,
    ownNames?: ColumnNames,
    roles?: readonly Role[],
  ) {
    super(file.options, file.notes, ownNames, roles);
  }

  /** All that a row says, but for its system and its messages. */
  exchange(fields: Json, columns = this.columns(fields)): Exchange {
    const { of, groups, details } = columns;
    const { values, cells } = this.file;
    const at = (column: string | undefined): unknown =>
      column === undefined || (cells && fields[column] === '') ? undefined : fields[column];
    const id = (column: string | undefined): string | undefined => idOf(at(column), column ?? '');
    const response = of.response === undefined ? undefined : fields[of.response];
    const exchange: Exchange = {
      system: undefined,
      agent: id(of.agent),
      dialog: id(of.dialog),
      turn: turnNumberOf(at(of.turn), of.turn ?? ''),
      id: id(of.id),
      session: nameOf(at(details.session) ?? (groups.meta.length > 0 && sessionIn(fields))),
      time: details.time === undefined ? undefined : timeOf(fields[details.time]),
      sent: undefined,
      response,
      error: errorOf(at(of.error)) ?? failedStatus(at(details.status), typeof response === 'string' && response !== ''),
      finishReason: at(of.finish_reason),
      references: this.references(fields, columns),
      ratings: values.ratings(fields, of.ratings, groups.ratings),
      dialogRatings: values.ratings(fields, of.dialog_ratings, groups.dialog_ratings),
      meta: this.meta(fields, columns),
      signals: this.signals(fields, of.signals, groups.signals),
      referenceSignals: this.signals(fields, of.reference_signals, groups.reference_signals),
    };
    if ((of.instructions ?? of.knowledge ?? of.tool_calls ?? of.expect) !== undefined)
      Object.assign(
        exchange,
        callOf((role) => at(of[role])),
      );
    if (!isAbsent(at(of.expect))) {
      // A column of other values is metadata, but one such value among expectations would go unchecked.
      const hasExpectations = isObject(decoded(at(of.expect)));
      if ((this.hadExpectations ??= hasExpectations) !== hasExpectations) throw malformedExpectation();
    }
    return exchange;
  }

  /** The same with the row's system and what was sent, for a file in which `system` can only be a name. */
  whole(fields: Json, columns = this.columns(fields)): Exchange {
    const exchange = this.exchange(fields, columns);
    exchange.system = idOf(fields[columns.of.system ?? ''], columns.of.system ?? '');
    readSent(exchange, fields, columns, this.file);
    return exchange;
  }

  private references(fields: Json, { of, moreReferences }: Columns): string[] | undefined {
    const columns = of.reference === undefined ? moreReferences : [of.reference, ...moreReferences];
    if (columns.length === 0) return undefined;
    const { values, cells, notes } = this.file;
    if (cells && columns.every((column) => fields[column] === ''))
      notes.count('rows with an empty reference cell, read as having no reference');
    // This runs for every row, and flatMap would take a twentieth of the time of reading.
    return columns.reduce<string[]>((all, column) => all.concat(values.references(fields[column], column) ?? []), []);
  }

  private meta(fields: Json, { groups, details }: Columns): Json | undefined {
    if (groups.meta.length === 0) return undefined;
    const entries = groups.meta.map(([name, column]) => [name, this.file.values.meta(fields[column])] as const);
    const meta = metaOf(entries.filter(([, value]) => !isAbsent(value)));
    return details.usage === undefined ? meta : { ...tokenCounts(fields[details.usage]), ...meta };
  }

  private signals(fields: Json, all: string | undefined, each: [string, string][]): Predictions | undefined {
    if (all === undefined && each.length === 0) return undefined;
    const inner = all === undefined ? [] : Object.entries(this.file.values.object(fields[all], all) ?? {});
    return predictionsOf([...inner, ...each.map(([name, column]) => [name, fields[column]] as const)]);
  }
}

function sessionIn({ metadata, meta }: Json): unknown {
  return valueAt(metadata ?? meta, 'session_id | thread_id | conversation_id');
}

import { InputError } from '../errors.js';
import type { Place } from './call.js';
import type { LocatedRecord } from './containers/container.js';
import { rowsAt, withPaths } from './documents.js';
import { namedColumns } from './fields/columns.js';
import { objectsIn } from './fields/literals.js';
import { plainName, quoted, withPlainNames } from './fields/names.js';
import { isPath } from './fields/paths.js';
import type { Adapter, Entry, Format, Gathered } from './formats/format.js';
import { FORMATS } from './formats/index.js';
import type { InputFile } from './input-file.js';
import { locate } from './located.js';
import { submittedRows } from './submission.js';

/** Finds one file's format by its first record, and hands its records to that format's adapter. */
export class FileReader {
  private format: Format | undefined;
  private adapter: Adapter | undefined;
  private readonly paths: string[];
  /** The columns that the options name and no record has had yet, by their plain names. */
  private readonly unseen: Map<string, string>;

  constructor(private readonly file: InputFile) {
    const { options } = file;
    this.format = FORMATS.find(({ name }) => name === options.inputFormat);
    this.paths = namedColumns(options).filter(isPath);
    const named = namedColumns(options).filter((column) => !options.columnsOfRatings?.has(plainName(column)));
    this.unseen = new Map(named.map((column) => [plainName(column), column]));
  }

  /** The format and the file type, as in `langfuse jsonl`. */
  get formatName(): string {
    const { name = 'rows' } = this.format ?? {};
    return name === 'rows' || name === this.file.format ? this.file.format : `${name} ${this.file.format}`;
  }

  /** The records inside an item that is a whole document, or else the item itself. */
  recordsOf(item: LocatedRecord | InputError): (LocatedRecord | InputError)[] {
    const { path: file, options } = this.file;
    if (item instanceof InputError) return [locate(item, { file })];
    const { line, fields: document } = item;
    try {
      if (options.rows !== undefined)
        return rowsAt(document, options.rows).map((fields) => ({ line, fields, document }));
      if (typeof document.response === 'string' || 'messages' in document) return [item];
      const submitted = submittedRows(document, this.file);
      if (submitted) return submitted.map((fields) => ({ line, fields }));
      for (const format of this.format ? [this.format] : FORMATS) {
        const records = format.recordsIn?.(document);
        if (!Array.isArray(records)) continue;
        if (format.name !== 'rows') this.format = format;
        return objectsIn(records).map((fields) => ({ line, fields, document }));
      }
      return [item];
    } catch (error) {
      return [locate(error, { file, line })];
    }
  }

  take(record: LocatedRecord, place: Place): readonly Entry[] {
    const { fields, document, line } = this.paths.length > 0 ? withPaths(record, this.paths) : record;
    this.file.notes.line = line;
    this.format ??= FORMATS.find((format) => format.recognises(withPlainNames(fields), this.file, fields)) as Format;
    this.adapter ??= this.format.start(this.file);
    if (this.unseen.size > 0) for (const column of Object.keys(fields)) this.unseen.delete(plainName(column));
    return this.adapter.take(fields, place, document);
  }

  *finish(): Generator<Gathered> {
    if (this.adapter && this.unseen.size > 0)
      throw new InputError(`no row has the column ${quoted(this.unseen.values())}`, { file: this.file.path });
    for (const gathered of this.adapter?.finish?.() ?? []) {
      this.file.notes.line = gathered.place.line;
      yield gathered;
    }
  }
}

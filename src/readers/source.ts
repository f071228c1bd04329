import { InputError } from '../errors.js';
import type { CorpusBuilder } from '../hierarchy/builder.js';
import type { Source } from '../hierarchy/levels.js';
import type { Row } from '../hierarchy/rows.js';
import type { LocatedRecord } from './containers/container.js';
import { noRows, type RecordStream } from './containers/records.js';
import { rowsInside, withPaths } from './documents.js';
import { namedColumns } from './fields/columns.js';
import { plainName, quoted, withPlainNames } from './fields/names.js';
import { isPath } from './fields/paths.js';
import { HeldRows } from './joining/held-rows.js';
import type { LinkedRow } from './joining/link.js';
import { LAYOUTS } from './layouts/index.js';
import type { InputFile, Layout, RowMaker } from './layouts/layout.js';
import { locate } from './located.js';
import type { FileNotes } from './notes.js';
import type { ReadOptions } from './options.js';
import type { Contexts } from './side-files/contexts.js';
import { keepSpeech } from './speech.js';

/** Where problems go. Reading goes on unless these throw. */
export interface Problems {
  /** One that costs a single row. */
  inRow(problem: InputError): void;
  /** One that ends the reading of a file. */
  inFile(problem: InputError): void;
}

interface Job {
  readonly builder: Pick<CorpusBuilder, 'add'>;
  readonly options: ReadOptions;
  readonly problems: Problems;
  readonly contexts?: Contexts;
  readonly signal: AbortSignal | undefined;
}

/** Reads one file's records into the builder, in the layout that its first record has. */
export async function readSource(
  stream: RecordStream,
  name: string,
  { builder, options, problems, contexts, signal }: Job,
): Promise<void> {
  const { path, notes } = stream;
  const input: InputFile = { path, format: stream.format, cells: stream.cells, options, notes };
  const source = { path, name, format: stream.format, digest: '', rows: 0, skipped: 0 } satisfies Source;
  const unseen = new Map(
    namedColumns(options.ratings ? { map: options.map } : options).map((column) => [plainName(column), column]),
  );
  let maker: RowMaker | undefined;
  const held = new HeldRows(path);
  const paths = namedColumns(options).filter(isPath);
  let added = 0;
  let answered = 0;
  let firstProblem: InputError | undefined;

  const refuse = (problem: InputError, records: number): void => {
    firstProblem ??= problem;
    if (options.skipInvalid) source.skipped += records;
    else problems.inRow(problem);
  };
  const attempt = (line: number | undefined, records: number, step: () => void): void => {
    try {
      step();
    } catch (error) {
      refuse(locate(error, { file: path, line }), records);
    }
  };
  const build = (row: Row, number: number): void => {
    builder.add(row, source, number);
    answered += noteTurns(row, notes);
    added++;
  };
  const add = (row: LinkedRow, number: number): void => {
    contexts?.completeRow?.(row);
    keepSpeech(row, options.raw ?? false);
    if (!held.hold(row, number)) build(row, number);
  };
  const take = (found: LocatedRecord): void => {
    const record = paths.length > 0 ? withPaths(found, paths) : found;
    if (!maker) {
      const layout = layoutOf(record, input);
      if (layout.name !== 'rows' && layout.name !== stream.format) source.format = `${layout.name} ${stream.format}`;
      maker = layout.start(input);
    }
    if (unseen.size > 0) for (const column of Object.keys(record.fields)) unseen.delete(plainName(column));
    notes.line = record.line;
    const rows = maker.take(record, source.rows) ?? [];
    for (const row of Array.isArray(rows) ? rows : [rows]) add(row, source.rows);
  };

  try {
    for await (const batch of stream.batches) {
      signal?.throwIfAborted();
      for (const item of batch) {
        for (const record of recordsOf(item, input)) {
          source.rows++;
          if (record instanceof InputError) refuse(record, 1);
          else attempt(record.line, 1, () => take(record));
        }
      }
    }
  } finally {
    stream.close();
  }
  for (const { row, line, number, records } of maker?.finish?.() ?? []) {
    if (row instanceof InputError) refuse(locate(row, { file: path, line }), records);
    else attempt(row.line, records, () => add(row, number));
  }
  for (const { row, number } of held.release(notes)) attempt(row.line, 1, () => build(row, number));
  if (added > 0 && answered === 0) notes.once('every call failed, so there is no reply to score');
  source.digest = stream.digest();
  notes.flush();

  if (source.rows === 0) throw noRows(path);
  if (maker && unseen.size > 0)
    throw new InputError(`no row has the column ${quoted(unseen.values())}`, { file: path });
  if (added === 0 && !firstProblem) throw new InputError('there is no turn to score', { file: path });
  if (!options.skipInvalid || !firstProblem) return;
  if (added === 0)
    throw new InputError(`${firstProblem.problem}; no other row can be read either`, firstProblem.location);
  notes.once(
    `invalid rows skipped: ${source.skipped} of ${source.rows} (the first on line ${firstProblem.location?.line}: ${firstProblem.problem})`,
  );
}

/** The records that an item of the file stands for, or its problem. */
function recordsOf(item: LocatedRecord | InputError, { path, options }: InputFile): (LocatedRecord | InputError)[] {
  if (item instanceof InputError) return [locate(item, { file: path })];
  try {
    return rowsInside(item, options.rows);
  } catch (error) {
    return [locate(error, { file: path, line: item.line })];
  }
}

/** Counts what the user should know of a row's turns, and gives the number of those that did not fail. */
function noteTurns(row: Row, notes: FileNotes): number {
  const turns = 'messages' in row ? row.messages.filter(({ speaker }) => speaker === 'agent') : [row];
  notes.line = row.line;
  let answered = 0;
  for (const { notices = [], call } of turns) {
    for (const notice of notices) notes.count(notice);
    if (call?.error === undefined) answered++;
    else notes.count('failed turns, which have a blank response', quoted([call.error]));
  }
  return answered;
}

function layoutOf(record: LocatedRecord, input: InputFile): Layout {
  const first = withPlainNames(record.fields);
  const named = LAYOUTS.find(({ name }) => name === input.options.inputFormat);
  return named ?? (LAYOUTS.find((layout) => layout.recognises(first, input, record)) as Layout);
}

import { InputError } from '../errors.js';
import type { CorpusBuilder } from '../hierarchy/builder.js';
import type { Source } from '../hierarchy/levels.js';
import type { Row } from '../hierarchy/rows.js';
import type { LocatedRecord } from './containers/container.js';
import { noRows, type RecordStream } from './containers/records.js';
import { namedColumns } from './fields/columns.js';
import { plainName, quoted, withPlainNames } from './fields/names.js';
import { LAYOUTS } from './layouts/index.js';
import type { InputFile, Layout, RowMaker } from './layouts/layout.js';
import { locate } from './located.js';
import type { ReadOptions } from './options.js';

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
  readonly signal: AbortSignal | undefined;
}

/** Reads one file's records into the builder, in the layout that its first record has. */
export async function readSource(
  stream: RecordStream,
  name: string,
  { builder, options, problems, signal }: Job,
): Promise<void> {
  const { path, notes } = stream;
  const input: InputFile = { path, format: stream.format, cells: stream.cells, options, notes };
  const source = { path, name, format: stream.format, digest: '', rows: 0, skipped: 0 } satisfies Source;
  const unseen = new Map(
    namedColumns(options.ratings ? { map: options.map } : options).map((column) => [plainName(column), column]),
  );
  let maker: RowMaker | undefined;
  let added = 0;
  let firstProblem: InputError | undefined;

  const refuse = (problem: InputError, records: number): void => {
    firstProblem ??= problem;
    if (options.skipInvalid) source.skipped += records;
    else problems.inRow(problem);
  };
  const add = (row: Row | undefined, number: number): void => {
    if (!row) return;
    builder.add(row, source, number);
    added++;
  };
  const take = (record: LocatedRecord): void => {
    if (!maker) {
      const layout = layoutOf(record, input);
      if (layout.name !== 'rows' && layout.name !== stream.format) source.format = `${layout.name} ${stream.format}`;
      maker = layout.start(input);
    }
    if (unseen.size > 0) for (const column of Object.keys(record.fields)) unseen.delete(plainName(column));
    notes.line = record.line;
    add(maker.take(record, source.rows), source.rows);
  };

  try {
    for await (const batch of stream.batches) {
      signal?.throwIfAborted();
      for (const record of batch) {
        source.rows++;
        try {
          if (record instanceof InputError) throw record;
          take(record);
        } catch (error) {
          refuse(locate(error, { file: path, line: notes.line }), 1);
        }
      }
    }
  } finally {
    stream.close();
  }
  for (const { row, number, records } of maker?.finish?.() ?? []) {
    try {
      if (row instanceof InputError) throw row;
      add(row, number);
    } catch (error) {
      refuse(locate(error, { file: path }), records);
    }
  }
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

function layoutOf({ fields }: LocatedRecord, input: InputFile): Layout {
  const first = withPlainNames(fields);
  const named = LAYOUTS.find(({ name }) => name === input.options.inputFormat);
  return named ?? (LAYOUTS.find((layout) => layout.recognises(first, input)) as Layout);
}

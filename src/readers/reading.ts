import { basename } from 'node:path';
import { InputError } from '../errors.js';
import type { CorpusBuilder } from '../hierarchy/builder.js';
import { TOOL_WITHOUT_ANSWER } from '../hierarchy/call.js';
import type { Source } from '../hierarchy/levels.js';
import type { Row } from '../hierarchy/rows.js';
import { TextPool } from '../hierarchy/text-pool.js';
import { maskPersonalData, textOf } from '../text/masking.js';
import type { LoggedCall, Place } from './call.js';
import { noRows, type RecordStream } from './containers/records.js';
import { quoted } from './fields/names.js';
import { FileReader } from './file-reader.js';
import type { Entry } from './formats/format.js';
import { type InputFile, inputFile } from './input-file.js';
import { rowOf } from './joining/dialogs.js';
import { HeldCalls } from './joining/held-calls.js';
import { Traces } from './joining/traces.js';
import { locate } from './located.js';
import type { ReadOptions } from './options.js';
import { type Export, Pages } from './pages.js';
import type { Contexts } from './side-files/contexts.js';
import { keepSpeech } from './speech.js';

/** How many of a file's skipped rows are kept by their lines. */
const NAMED_SKIPS = 20;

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

/** What has become of a file's records. */
interface Tally {
  readonly source: Source;
  added: number;
  hasReply?: boolean;
  firstProblem?: InputError;
}

/** The calls that are joined with each other: those of one file, or of all the files of an export. */
class Batch {
  private readonly texts = new TextPool();
  readonly traces = new Traces(this.texts);
  readonly held = new HeldCalls(this.texts);
  readonly pages = new Pages();
  readonly files: InputFile[] = [];

  constructor(readonly of?: Export) {}
}

/** Takes files through their adapters and the joining of calls, and into the builder. */
export class Reading {
  private readonly tallies = new Map<InputFile, Tally>();
  private readonly exports = new Map<string, Batch>();
  private readonly systemTexts = new Map<string, string>();

  constructor(private readonly job: Job) {}

  /** Reads a file. One that is part of an export is done only after `finish`. */
  async read(stream: RecordStream, name: string, partOf?: Export): Promise<void> {
    const { options, signal } = this.job;
    const file = inputFile(stream, options, stream.notes, this.systemTexts);
    const source: Source = { path: file.path, name, format: file.format, digest: '', rows: 0, skipped: 0 };
    this.tallies.set(file, { source, added: 0 });
    const reader = new FileReader(file);
    let batch: Batch | undefined;
    try {
      for await (const items of stream.batches) {
        signal?.throwIfAborted();
        for (const item of items) {
          for (const record of reader.recordsOf(item)) {
            const place = { file, line: record instanceof InputError ? 0 : record.line, number: ++source.rows };
            if (record instanceof InputError) {
              this.refuse(record, place, 1);
              continue;
            }
            const own = (batch ??= this.batchOf(
              file,
              options.dataSets ? undefined : (partOf ?? Pages.exportOf(file, record.document)),
            ));
            if (record.document) own.pages.add(record.document, file);
            this.attempt(place, 1, () => this.add(reader.take(record, place), own));
          }
        }
      }
    } finally {
      stream.close();
    }
    Object.assign(source, { digest: stream.digest(), format: reader.formatName });
    if (source.rows === 0) throw noRows(file.path);
    const own = batch ?? this.batchOf(file, undefined);
    for (const gathered of reader.finish())
      this.attempt(gathered.place, gathered.records, () => this.add(gathered.read(), own));
    if (!own.of) this.release(own);
  }

  finish(): void {
    for (const batch of this.exports.values()) this.release(batch);
  }

  private batchOf(file: InputFile, of: Export | undefined): Batch {
    const batch = (of && this.exports.get(of.key)) ?? new Batch(of);
    if (of) this.exports.set(of.key, batch);
    batch.files.push(file);
    return batch;
  }

  private add(entries: readonly Entry[], batch: Batch): void {
    for (const entry of entries) {
      if ('trace' in entry) batch.traces.add(entry);
      else this.addCall(entry, batch);
    }
  }

  private addCall(call: LoggedCall, batch: Batch): void {
    this.job.contexts?.complete?.(call);
    keepSpeech(call, this.job.options.raw ?? false);
    if (batch.held.hold(call)) return;
    call.system ??= batch.of?.name;
    this.build(rowOf(call), call.place);
  }

  private release(batch: Batch): void {
    const { traces, held, pages, files, of } = batch;
    for (const { calls = [], place } of traces.finish()) {
      if (calls instanceof InputError) this.refuse(calls, place, 1);
      else this.attempt(place, 1, () => this.add(calls, batch));
    }
    const name = of && files.length > 1 ? (of.name ?? basename(of.key)) : undefined;
    for (const { row, place } of held.release(name)) this.attempt(place, 1, () => this.build(row, place));
    pages.noteMissing();
    if (name)
      files[0].notes.once(
        `read with ${files.length - 1} more of its folder's files as the parts of one export (to keep them apart, give each a folder)`,
      );
    const tallies = files.map((file) => this.tallies.get(file) as Tally);
    const isEmpty = tallies.every(({ added }) => added === 0);
    files.forEach(({ notes, path }, place) => {
      const { source, added, hasReply, firstProblem: first } = tallies[place];
      if (added > 0 && !hasReply) notes.once('every call failed, so there is no reply to score');
      notes.flush();
      if (isEmpty && tallies.every(({ firstProblem }) => !firstProblem))
        throw new InputError('there is no turn to score', { file: path });
      if (!this.job.options.skipInvalid || !first) return;
      if (isEmpty) throw new InputError(`${first.problem}; no other row can be read either`, first.location);
      notes.once(
        `invalid rows skipped: ${source.skipped} of ${source.rows} (the first on line ${first.location?.line}: ${first.problem})`,
      );
    });
  }

  /** Adds a row, and counts what the user should know of its turns. */
  private build(row: Row, { file, line, number }: Place): void {
    const tally = this.tallies.get(file) as Tally;
    this.job.builder.add(row, tally.source, number);
    tally.added++;
    for (const { notices = [], call } of 'messages' in row
      ? row.messages.filter(({ speaker }) => speaker === 'agent')
      : [row]) {
      for (const notice of notices) file.notes.count(notice, '', line);
      const error = call?.error;
      if (error === TOOL_WITHOUT_ANSWER) file.notes.count('turns that are only a call to a tool', '', line);
      if (error === undefined || error === TOOL_WITHOUT_ANSWER) tally.hasReply = true;
      else file.notes.count('turns whose call failed', () => quoted([maskPersonalData(error, [textOf(row)])]), line);
    }
  }

  private attempt(place: Place, records: number, step: () => void): void {
    try {
      step();
    } catch (error) {
      this.refuse(locate(error, { file: place.file.path, line: place.line }), place, records);
    }
  }

  private refuse(problem: InputError, { file }: Place, records: number): void {
    const tally = this.tallies.get(file) as Tally;
    tally.firstProblem ??= problem;
    if (!this.job.options.skipInvalid) return this.job.problems.inRow(problem);
    tally.source.skipped += records;
    const lines = (tally.source.skippedLines ??= []);
    if (lines.length < NAMED_SKIPS && problem.location?.line) lines.push(problem.location.line);
  }
}

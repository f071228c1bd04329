import { InputError } from '../../errors.js';
import { type Corpus, type Fields, locationOf, type Turn, type Utterance } from '../../hierarchy/levels.js';
import type { Said } from '../../hierarchy/rows.js';
import { groupBy } from '../../hierarchy/units.js';
import { type Observer, UNOBSERVED } from '../../observer.js';
import { checkOrder } from './by-order.js';
import { mapFor, namedColumns } from '../fields/columns.js';
import { located } from '../located.js';
import { plainName, quoted } from '../fields/names.js';
import { FileNotes } from '../notes.js';
import type { ReadOptions } from '../options.js';
import { readRecords, type RecordFile } from '../containers/records.js';
import { RowFields } from '../formats/rows/row-fields.js';
import { inputFile } from '../input-file.js';
import { BLANK_REFERENCES, splitItems, textOf } from '../fields/values.js';

export interface Reference {
  /** The row's `id`; for a row named by `dialog` and `turn`, both in words; in a file without ids, its number. */
  readonly id: string;
  readonly line: number;
  readonly dialog?: string;
  readonly turn?: number;
  /** Empty only where the file was read with `readItems`. */
  readonly references: readonly string[];
  readonly context: readonly Said[] | undefined;
  readonly meta: Fields<unknown> | undefined;
}

export interface References {
  readonly path: string;
  readonly digest: string;
  /** The file type, such as `csv` or `text`. */
  readonly format: string;
  /** True where the file has no ids, so that its rows go with a file's responses in order. */
  readonly parallel: boolean;
  /** By id, in the file's order. */
  readonly rows: ReadonlyMap<string, Reference>;
}

/** A file of references: rows of `id`, `reference` and perhaps `context`, or one reference per line. */
export async function readReferences(
  path: string,
  { encoding, map }: ReadOptions = {},
  observer: Observer = UNOBSERVED,
): Promise<References> {
  const file = await readRecords(path, { encoding, columns: namedColumns({ map }) }, observer);
  return rowsOf(file, { map, withReferences: true }, observer);
}

/** A test set without its references: rows of `id` and perhaps `context`, or one id per line. */
export async function readItems(path: string, { encoding, map }: ReadOptions, observer: Observer): Promise<References> {
  const inputFormat = /\.txt$/i.test(path) ? 'text' : undefined;
  const file = await readRecords(path, { encoding, inputFormat, columns: namedColumns({ map }) }, observer);
  if (file.format !== 'text') return rowsOf(file, { map, withReferences: false }, observer);
  const records = file.records
    .map(({ line, fields }) => ({ line, fields: { id: textOf(fields.text, 'id').trim() } }))
    .filter(({ fields: { id } }, place) => id !== '' && !(place === 0 && plainName(id) === 'id'));
  return rowsOf({ ...file, records }, { map: [], withReferences: false }, observer);
}

function rowsOf(
  file: RecordFile,
  { map, withReferences }: Pick<ReadOptions, 'map'> & { withReferences: boolean },
  observer: Observer,
): References {
  const notes = new FileNotes(file.path, observer);
  const options = { map: file.format === 'text' ? [] : mapFor(file.records, map) };
  const reader = new RowFields(inputFile(file, options, notes), {}, ['id', 'dialog', 'turn', 'reference', 'context']);
  const rows = new Map<string, Reference>();
  let parallel: boolean | undefined;
  for (const { line, fields } of file.records) {
    notes.line = line;
    located({ file: file.path, line }, () => {
      const { id: own, dialog, turn, references = [], sent, meta } = reader.whole(fields);
      const key = own ?? (dialog && turn !== undefined ? turnKey(dialog, turn) : dialog);
      parallel ??= key === undefined;
      if (parallel !== (key === undefined))
        throw new InputError('some rows have an "id" and some do not: give each one');
      const id = key ?? String(rows.size + 1);
      if (rows.has(id)) {
        const remedy = withReferences ? 'list several references in one row' : 'remove one';
        throw new InputError(`the id ${quoted([id])} is on line ${rows.get(id)?.line} too: ${remedy}`);
      }
      if (withReferences && file.format === 'text') {
        const references = splitItems(textOf(fields.text, 'reference'));
        for (const text of references) if (!text.trim()) notes.count(BLANK_REFERENCES);
        rows.set(id, { id, line, references, context: undefined, meta: undefined });
        return;
      }
      if (withReferences && references.length === 0)
        throw new InputError(`"reference" is missing or empty (found ${quoted(Object.keys(fields))})`);
      rows.set(id, {
        id,
        line,
        dialog,
        turn,
        references: withReferences ? references : [],
        context: sent?.messages,
        meta,
      });
    });
  }
  notes.flush();
  return { path: file.path, digest: file.digest, format: file.format, parallel: parallel ?? true, rows };
}

/** The row for a turn, in a file with ids: by the turn's id, its dialog and number, or the name of its dialog. */
export function referenceFor({ rows }: References, turn: Turn): Reference | undefined {
  const { name, named, turns } = turn.dialog;
  const byTurn = named ? rows.get(turnKey(name, turn.number)) : undefined;
  // A reference for a whole chat is for its last turn.
  const isLast = turn === turns.at(-1);
  const isOwnId = isLast || turn.id !== turns.at(-1)?.id;
  const byId = turn.id !== undefined && isOwnId ? rows.get(turn.id) : undefined;
  return byId ?? byTurn ?? (named && isLast ? rows.get(name) : undefined);
}

/** Gives a turn a row's references, and its context and metadata, in place of its own. */
function applyReference(turn: Turn, { references, context, meta }: Reference): void {
  const isSame = references[0] === turn.references[0];
  Object.assign(turn, {
    references,
    context: context ? linked(context) : turn.context,
    meta: meta ? { ...turn.meta, ...meta } : turn.meta,
    referenceSignals: isSame || turn.references.length === 0 ? turn.referenceSignals : undefined,
  } satisfies Partial<Turn>);
}

/** Every turn has to find its row, since a submission's own references must not stand in for the file's. */
export function applyReferences(corpus: Corpus, file: References, observer: Observer): void {
  if (file.parallel) {
    const rows = [...file.rows.values()];
    const check = checkOrder(rows, file.path);
    inParallel(corpus, rows, file.path, (turn, row) => {
      check(turn, row);
      applyReference(turn, row);
    });
    if (file.format !== 'text' || corpus.turns.some(({ dialog }) => dialog.named))
      observer.note(`${file.path}: has no ids, so its rows are matched in order`);
    return;
  }
  for (const [source, turns] of groupBy(corpus.turns, (turn) => turn.source)) {
    const used = new Set<Reference>();
    const missing = turns.filter((turn) => {
      const row = referenceFor(file, turn);
      if (row) applyReference(turn, row);
      return !(row && used.add(row));
    });
    const stray = missing.find(
      (turn) => turn === turn.dialog.turns.at(-1) || turn.line !== turn.dialog.turns.at(-1)?.line,
    );
    if (stray) {
      const { id, dialog, number } = stray;
      const name = id ?? (dialog.named ? turnKey(dialog.name, number) : undefined);
      const problem =
        name === undefined
          ? `this row has no "id" to find in ${file.path}`
          : `${file.path} has no row for ${quoted([name])}`;
      throw new InputError(`${problem} (turns without one: ${missing.length} of ${turns.length})`, locationOf(stray));
    }
    for (const turn of missing) Object.assign(turn, { references: [] } satisfies Partial<Turn>);
    if (missing.length > 0)
      observer.note(`${source.path}: earlier turns of chats with no row in ${file.path}: ${missing.length}`);
    const unused = [...file.rows.values()].filter((row) => !used.has(row)).map((row) => row.id);
    if (unused.length > 0) {
      observer.note(
        `${source.path}: no response for ${unused.length} of the ${file.rows.size} rows of ${file.path}: ${quoted(unused)}`,
      );
    }
  }
}

/** Pairs the turns of each file with the lines of another, which must be as many. */
export function inParallel<Line>(
  corpus: Pick<Corpus, 'turns'>,
  lines: readonly Line[],
  path: string,
  apply: (turn: Turn, line: Line) => void,
): void {
  for (const [source, turns] of groupBy(corpus.turns, (turn) => turn.source)) {
    if (source.skipped > 0) {
      throw new InputError(`rows were skipped, so the rest no longer line up with ${path}: mend them`, {
        file: source.path,
      });
    }
    if (turns.length !== lines.length) {
      const counts = `has ${turns.length} responses, but ${path} has ${lines.length} lines`;
      throw new InputError(`${counts}: parallel files must be equally long, and blank lines count`, {
        file: source.path,
      });
    }
    turns.forEach((turn, place) => apply(turn, lines[place]));
  }
}

function turnKey(dialog: string, turn: number): string {
  return `${dialog}, turn ${turn}`;
}

export function linked(context: readonly Said[]): Utterance | undefined {
  return context.reduce<Utterance | undefined>(
    (previous, { speaker, text }) => ({ speaker, text, previous }),
    undefined,
  );
}

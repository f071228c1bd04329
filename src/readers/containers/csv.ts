import type { CsvError, Options } from 'csv-parse';
import { InputError } from '../../errors.js';
import { LIMITS, recordTooLong } from '../limits.js';
import { plainName } from '../fields/names.js';
import { countLineBreaks, linesOf, type Text } from '../io/text.js';
import type { Batch, TextContainer, ContainerInput } from './container.js';
import { findHeader, Grid, type GridRow, HEADER_SEARCH_ROWS, headerScore } from './grid.js';
import { cellsOfPlainLine } from './plain-line.js';

interface Dialect {
  delimiter: string;
  /** The header, split without regard to quotes. */
  header: string[];
  /** The header's place among the lines that are not blank. */
  place: number;
  score: number;
}

const DELIMITERS = [',', '\t', ';', '|'];
/** For a table of one column, whose texts are saved with bare commas where the separator is a semicolon. */
const NO_DELIMITER = '\x1f';
const JSON_CELL = /"\[*\{(""|')/;
const FENCE = /^```\w*\s*$/;
const STRAY_QUOTE =
  'a double quote opens a cell here and is not closed, so later rows would vanish into it: write it as "" inside a quoted cell, or use --input-format tsv-unquoted';

/** Values between commas, semicolons or bars. */
export const csv: TextContainer = {
  name: 'csv',
  cells: true,
  recognises: (head, input) => isTable(head, input),
  read: (text, input) => readTable(text, input, dialectOf(text.head, input, DELIMITERS), true),
};

export const tsv: TextContainer = {
  name: 'tsv',
  cells: true,
  recognises: (head, input) => isTable(head, input) && dialectOf(head, input, DELIMITERS).delimiter === '\t',
  read: (text, input) => readTable(text, input, dialectOf(text.head, input, ['\t']), true),
};

/** What `"\t".join(cells)` writes. Nothing tells it from TSV with quotes, so it has to be asked for. */
export const unquotedTsv: TextContainer = {
  name: 'tsv-unquoted',
  cells: true,
  recognises: () => false,
  read: (text, input) => readTable(text, input, dialectOf(text.head, input, ['\t']), false),
};

function isTable(head: string, input: ContainerInput): boolean {
  if (/^(csv|tsv|tab)$/.test(input.file.extension)) return true;
  const { delimiter, header, place, score } = dialectOf(head, input, DELIMITERS);
  const isFirstLine = place === 0;
  if (header.length === 1) return isFirstLine && score > 0;
  const areNames = header.every((name, column) => /^"?[a-z][\w.]*"?$/i.test(name) || (column === 0 && name === ''));
  const next = head.trimStart().split('\n', 2).at(1) ?? '';
  return score > 2 || (isFirstLine && areNames && next.split(delimiter).length >= header.length);
}

/** The separator under which some line looks most like a header; failing that, the one that gives the most columns. */
function dialectOf(head: string, { expected }: ContainerInput, delimiters: readonly string[]): Dialect {
  const lines = head.split('\n', 2 * HEADER_SEARCH_ROWS).filter((line) => line.trim());
  const dialects = delimiters.map((delimiter) => {
    const rows = lines.map((line) => line.split(delimiter, 1000));
    // The names inside a cell of JSON are no header.
    const bare = rows.map((cells, row) =>
      row > 0 && JSON_CELL.test(lines[row]) ? [] : cells.map((cell) => cell.replaceAll('"', '')),
    );
    const place = findHeader(bare, expected);
    return { delimiter, header: rows[place] ?? [], place, score: headerScore(bare[place] ?? [], expected) };
  });
  return dialects.sort((a, b) => b.score - a.score || a.place - b.place || b.header.length - a.header.length)[0];
}

async function* readTable(text: Text, input: ContainerInput, dialect: Dialect, quotes: boolean): AsyncGenerator<Batch> {
  const { parse } = await import('csv-parse');
  const { parse: parseWhole } = await import('csv-parse/sync');
  const file = input.file.path;
  const { header } = dialect;
  const isEmpathetic = isEmpatheticDialogues(dialect, text.head);
  const options: Options = {
    delimiter: header.length === 1 ? NO_DELIMITER : dialect.delimiter,
    record_delimiter: '\n',
    quote: quotes && !isEmpathetic,
    ltrim: header.length > 1 && header.slice(1).every((name) => name.startsWith(' ')),
    relax_column_count: true,
  };

  // The parser makes an error, which is slow, for each row that is not as long as its first. So it first gets one of the header's length.
  let line = 0;
  /** The lines before the first that needs the parser. */
  let plainLines = 0;
  let unfinished = 0;
  /** The lines that the parser has been given, and that are in no row yet. */
  let pending = [dialect.delimiter.repeat(Math.max(0, header.length - 1))];
  const rowOf = (cells: string[], source: string): GridRow => {
    if (source.includes('\n')) {
      // Loose quotes are harmless within a line. Across lines they would join rows, so there the strict rules hold.
      try {
        parseWhole(source, options);
      } catch {
        throw new InputError(STRAY_QUOTE, { file, line });
      }
      if (isRowsJoined(source, dialect)) {
        if (dialect.delimiter === '\t') throw new InputError(STRAY_QUOTE, { file, line });
        input.notes.line = line;
        input.notes.count('quoted cells whose lines look like rows of their own (is a quote astray?)');
      }
    }
    return { line, cells: source === '' ? [] : cells };
  };
  // The parser's own record of each row's source would take as long as parsing does.
  const parser = parse({ ...options, relax_quotes: true, readableHighWaterMark: 2 ** 30 } as Options);
  // Each write's callback gets the error.
  parser.on('error', () => undefined);
  const feed = (chunk?: string): Promise<Error | null | undefined> =>
    new Promise((resolve) => (chunk === undefined ? parser.end(resolve) : parser.write(chunk, resolve)));
  const grid = new Grid(input, isEmpathetic ? 1 : 0);
  function* parsed(isLast: boolean): Generator<Batch> {
    const rows: GridRow[] = [];
    const first = line;
    try {
      for (let cells; (cells = parser.read() as string[] | null);) {
        const lines = cells.reduce((count, cell) => count + countLineBreaks(cell), 1);
        const source = pending.slice(line - first, line - first + lines).join('\n');
        if (line > plainLines && !FENCE.test(source)) rows.push(rowOf(cells, source));
        line += lines;
      }
    } catch (error) {
      yield grid.add(rows, true);
      throw error;
    }
    pending = pending.slice(line - first);
    if (line > first) unfinished = 0;
    yield grid.add(rows, isLast);
  }

  let needsParser = !options.quote || Boolean(options.ltrim);
  function plainRows(lines: readonly string[]): GridRow[] {
    const rows: GridRow[] = [];
    for (const source of lines) {
      const cells = cellsOfPlainLine(source, options.delimiter as string);
      needsParser = !cells;
      if (!cells) break;
      plainLines = ++line;
      if (!FENCE.test(source)) rows.push(rowOf(cells, source));
    }
    return rows;
  }

  let failure = await feed(`${pending[0]}\n`);
  // The parser gets whole lines, since it would fill the memory with the cells of one that is over the limit.
  for await (const { lines: all } of linesOf(text, file)) {
    const taken = plainLines;
    if (!needsParser) yield grid.add(plainRows(all), false);
    if (!needsParser) continue;
    const lines = all.slice(plainLines - taken);
    const chunk = lines.map((each) => `${each}\n`).join('');
    for (const each of lines) pending.push(each);
    unfinished += chunk.length;
    failure = unfinished > LIMITS.record ? recordTooLong({ file, line }) : await feed(chunk);
    if (failure) break;
    yield* parsed(false);
  }
  failure ??= await feed();
  yield* parsed(true);
  if (failure instanceof InputError) throw failure;
  if (failure) {
    const problem = /QUOTE/.test((failure as CsvError).code) ? STRAY_QUOTE : `not valid CSV (${failure.message})`;
    throw new InputError(problem, { file, line });
  }
}

/** The original files quote nothing, and have `_comma_` for a comma. One that was saved again may have quotes. */
function isEmpatheticDialogues({ header, delimiter }: Dialect, head: string): boolean {
  const names = header.map(plainName);
  if (delimiter !== ',' || !names.includes('conv_id') || !names.includes('utterance_idx')) return false;
  const hasEscapedQuote = /,"[^",\n]*""[^,\n]*",/.test(head);
  const hasQuotedComma = /,"[^"\n]*, [^"\n]*",/.test(head) && !head.includes('_comma_');
  return !hasEscapedQuote && !hasQuotedComma;
}

/** Whether each line of one record has as many separators as the header: two stray quotes that pair up. */
function isRowsJoined(source: string, { header, delimiter }: Dialect): boolean {
  const least = delimiter === '\t' ? 2 : 3;
  return header.length >= least && source.split('\n').every((line) => line.split(delimiter).length === header.length);
}

import Grid from 'cli-table3';
import stringWidth from 'string-width';
import { escapeTerminal } from './escape.js';
import { footerOf } from './left-out.js';
import { headingOf, isNumeric, type Output, showCell, type Table } from '../table.js';

/** A long table is set a page at a time, so that its rows are never all held at once. */
const PAGE = 100;
/** cli-table3's time grows with the square of its rows, so it gets a few at a time, in columns of fixed widths. */
const SLICE = 8;
const GAP = 2;
const BORDERS =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid';
const CHARS = { ...Object.fromEntries(BORDERS.split(' ').map((part) => [part, ''])), middle: ' '.repeat(GAP) };
const STYLE = { head: [], border: [], compact: true, 'padding-left': 0, 'padding-right': 0 };

/**
 * A letter with its accents is one character, and so is an emoji that is made of several. Intl.Segmenter would do, but
 * in Node 20 its time grows with the square of a text's length.
 */
const CHARACTER = /\p{RI}{2}|.(?:\p{M}|\p{Emoji_Modifier}|\u200d\p{Extended_Pictographic})*/gsu;

/** A column as it is shown: its heading first. */
interface Strip {
  cells: string[];
  key: boolean;
  right: boolean;
}

export function* terminal(output: Output): Generator<string> {
  const width = process.stdout.columns || Number(process.env.COLUMNS) || 80;
  const footer = footerOf(output).map((sentence) => wrap(escapeTerminal(sentence), width));
  let gap = '';
  for (const table of output.tables) {
    let title = table.title ? `${wrap(escapeTerminal(table.title), width)}\n` : '';
    for (const page of pagesOf(table)) {
      const turn = table.turnable && widthOf(page) > width && page[0].cells.length <= page.length;
      for (const part of split(turn ? turned(page) : page, width)) {
        yield `${gap}${title}${draw(part, width)}\n`;
        [gap, title] = ['\n', ''];
      }
    }
  }
  if (footer.length > 0) yield `${gap}${footer.join('\n')}\n`;
}

/** Breaks a line at spaces. */
function wrap(text: string, width: number, indent = '  '): string {
  return text.replace(
    new RegExp(`(?=.{${width - indent.length + 1}})(.{1,${width - indent.length}}|\\S+) +|.+`, 'gy'),
    (all, line?: string) => (line === undefined ? all : `${line}\n${indent}`),
  );
}

function* pagesOf(table: Table): Generator<Strip[]> {
  const blank = (): Strip[] =>
    table.columns.map((column) => ({
      cells: [escapeTerminal(headingOf(column))],
      key: !!column.key,
      right: isNumeric(column),
    }));
  let page = blank();
  for (const row of table.rows()) {
    if (page[0].cells.length > PAGE) {
      yield page;
      page = blank();
    }
    row.forEach((cell, at) => page[at].cells.push(escapeTerminal(showCell(cell, table.columns[at]))));
  }
  yield page;
}

const isAscii = (text: string): boolean => /^[ -~]*$/.test(text);
const columnsOf = (text: string): number => (isAscii(text) ? text.length : stringWidth(text));
const stripWidth = ({ cells }: Strip): number => Math.max(1, ...cells.map(columnsOf));
const widthOf = (strips: readonly Strip[]): number =>
  strips.reduce((sum, strip) => sum + stripWidth(strip) + GAP, -GAP);

function turned(strips: readonly Strip[]): Strip[] {
  return strips[0].cells.map((_, row) => ({
    cells: strips.map(({ cells }) => cells[row]),
    key: row === 0,
    right: row > 0,
  }));
}

/** Parts that each fit, and each start with the key columns. */
function split(strips: readonly Strip[], width: number): Strip[][] {
  if (widthOf(strips) <= width) return [[...strips]];
  const keys = strips.filter(({ key }) => key);
  const parts = [[...keys]];
  for (const strip of strips.filter(({ key }) => !key)) {
    const part = parts[parts.length - 1];
    // Long text can be wrapped, so it asks for only some room.
    const needed = [...part, strip].reduce((sum, each) => sum + Math.min(stripWidth(each), width * 0.4) + GAP, -GAP);
    if (needed <= width || part.length === keys.length) part.push(strip);
    else parts.push([...keys, strip]);
  }
  return parts;
}

function draw(strips: readonly Strip[], width: number): string {
  const widths = strips.map(stripWidth);
  for (let excess = widthOf(strips) - width; excess > 0 && Math.max(...widths) > 12; excess--) {
    widths[widths.indexOf(Math.max(...widths))]--;
  }
  // Each line is a row of its own, since cli-table3 measures a whole cell again for each of its lines.
  const [heading, ...rows] = strips[0].cells.map((_, row) => {
    const cells = strips.map(({ cells }, at) => fold(cells[row], widths[at]));
    const height = Math.max(...cells.map(({ length }) => length));
    return Array.from({ length: height }, (_, line) => cells.map((lines) => lines[line] ?? ''));
  });
  const lines = [...heading, widths.map((each) => '─'.repeat(each)), ...rows.flat()];
  const colAligns = strips.map(({ right }) => (right ? 'right' : 'left'));
  const pad = (cell: string, at: number): string => cell[strips[at].right ? 'padStart' : 'padEnd'](widths[at]);
  return Array.from({ length: Math.ceil(lines.length / SLICE) }, (_, place) => {
    const slice = lines.slice(place * SLICE, (place + 1) * SLICE);
    // The bulk of a long table is ASCII, which needs no measuring, and is set ten times as fast without.
    if (slice.flat().every(isAscii)) return slice.map((cells) => cells.map(pad).join(CHARS.middle));
    const grid = new Grid({ chars: CHARS, style: STYLE, colWidths: [...widths], colAligns });
    grid.push(...slice);
    return grid.toString().split('\n');
  })
    .flatMap((slice) => slice.map((line) => line.trimEnd()))
    .join('\n');
}

/**
 * Text that is too long for its column goes on in the next line, after a space if it can. cli-table3's own wrapping
 * would cut off the end of a long word, or of a text without spaces.
 */
function fold(text: string, width: number): string[] {
  if (columnsOf(text) <= width) return [text];
  const lines = [''];
  let used = 0;
  const add = (piece: string): void => {
    const size = columnsOf(piece);
    if (used + size > width) {
      lines.push('');
      used = 0;
    }
    if (used === 0 && piece === ' ') return;
    lines[lines.length - 1] += piece;
    used += size;
  };
  for (const word of text.match(/ |[^ ]+/g)!) (columnsOf(word) > width ? word.match(CHARACTER)! : [word]).forEach(add);
  return lines.map((line) => line.trimEnd());
}

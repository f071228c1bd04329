import Grid from 'cli-table3';
import { escapeTerminal } from './escape.js';
import { footerOf } from './left-out.js';
import { headingOf, isNumeric, type Output, showCell, type Table } from '../table.js';

/** The layout library slows with the square of a table's rows, so a long table is set a page at a time. */
const PAGE = 100;
const GAP = 2;
const BORDERS =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid';
const PLAIN = { ...Object.fromEntries(BORDERS.split(' ').map((part) => [part, ''])), middle: ' '.repeat(GAP) };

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
export function wrap(text: string, width: number, indent = '  '): string {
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

/** East Asian characters and emoji take two columns. */
const cellWidth = (text: string): number =>
  [...text.replace(/[\u2e80-\ud7a3\uff00-\uff60\p{Emoji_Presentation}]/gu, '  ')].length;
const stripWidth = ({ cells }: Strip): number => Math.max(1, ...cells.map(cellWidth));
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
  const grid = new Grid({
    chars: PLAIN,
    colWidths: widths,
    colAligns: strips.map(({ right }) => (right ? 'right' : 'left')),
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  const rows = strips[0].cells.map((_, row) => strips.map(({ cells }, at) => fold(cells[row], widths[at])));
  grid.push(
    rows[0],
    widths.map((each) => '─'.repeat(each)),
    ...rows.slice(1),
  );
  return grid.toString().replace(/ +$/gm, '');
}

/** Text that is too long for its column goes on in the next line, so that none of it is cut. */
function fold(text: string, width: number): string {
  if (cellWidth(text) <= width) return text;
  const room = cellWidth(text) > [...text].length ? Math.floor(width / 2) : width;
  return (text.match(new RegExp(`.{1,${room}}(?= |$)|.{1,${room}}`, 'gu')) ?? []).map((line) => line.trim()).join('\n');
}

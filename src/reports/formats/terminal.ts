import { escapeTerminal } from './escape.js';
import { cellWidth, fold } from './cell-width.js';
import { footerOf } from './left-out.js';
import { headingOf, isNumeric, type Output, showCell, type Table } from '../table.js';

/** A long table is set a page at a time, so that its rows are never all held at once. */
const PAGE = 100;
const GAP = 2;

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
  const [heading, ...rows] = strips[0].cells.map((_, row) =>
    strips.map(({ cells }, at) => fold(cells[row], widths[at])),
  );
  const rule = widths.map((each) => ['─'.repeat(each)]);
  const pad = (text: string, at: number): string => {
    const spaces = ' '.repeat(Math.max(0, widths[at] - cellWidth(text)));
    return strips[at].right ? spaces + text : text + spaces;
  };
  const linesOf = (row: string[][]): string[] =>
    Array.from({ length: Math.max(...row.map((lines) => lines.length)) }, (_, line) =>
      row
        .map((lines, at) => pad(lines[line] ?? '', at))
        .join(' '.repeat(GAP))
        .trimEnd(),
    );
  return [heading, rule, ...rows].flatMap(linesOf).join('\n');
}

import { escapeMarkdown } from './escape.js';
import { footerOf } from './left-out.js';
import { headingOf, isNumeric, type Output, showCell } from '../table.js';

const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |\n`;

export function* markdown(output: Output): Generator<string> {
  for (const table of output.tables) {
    const { title, columns } = table;
    if (title) yield `### ${escapeMarkdown(title)}\n\n`;
    yield line(columns.map((column) => escapeMarkdown(headingOf(column))));
    yield line(columns.map((column) => (isNumeric(column) ? '---:' : '---')));
    for (const row of table.rows()) {
      yield line(
        row.map((cell, at) => (typeof cell === 'string' ? escapeMarkdown(cell) : showCell(cell, columns[at]))),
      );
    }
    yield '\n';
  }
  for (const sentence of footerOf(output)) yield `${escapeMarkdown(sentence)}\n\n`;
}

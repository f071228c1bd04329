import { escapeMarkdown } from './escape.js';
import { footerOf } from './left-out.js';
import { headingOf, isNumeric, type Marks, type Output, showCell } from '../table.js';

const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |\n`;

export function* markdown(output: Output): Generator<string> {
  for (const table of output.tables) {
    const { title, columns, caption, marks } = table;
    if (title) yield `### ${escapeMarkdown(title)}\n\n`;
    yield line(columns.map((column) => escapeMarkdown((column.group ? `${column.group}: ` : '') + headingOf(column))));
    yield line(columns.map((column) => (isNumeric(column) ? '---:' : '---')));
    let place = 0;
    for (const row of table.rows()) {
      const texts = row.map((cell, at) =>
        typeof cell === 'string' ? escapeMarkdown(cell) : showCell(cell, columns[at]),
      );
      yield line(texts.map((text, at) => marked(text, marks?.[place][at])));
      place++;
    }
    yield caption === undefined ? '\n' : `\n${escapeMarkdown(caption)}\n\n`;
  }
  for (const sentence of footerOf(output)) yield `${escapeMarkdown(sentence)}\n\n`;
}

/** Markdown has no underline of its own, and GitHub keeps `<ins>` but not `<u>`. */
function marked(text: string, { emphasis, star, dagger }: Marks = {}): string {
  const body = emphasis === 'bold' ? `**${text}**` : emphasis === 'underline' ? `<ins>${text}</ins>` : text;
  return body + (star ? '\\*' : '') + (dagger ? '†' : '');
}

import { escapeLatex } from './escape.js';
import { footerOf } from './left-out.js';
import { headingOf, isNumeric, type Output, showCell } from '../table.js';

const line = (cells: readonly string[]): string => `${cells.map(escapeLatex).join(' & ')} \\\\\n`;
const comment = (text: string): string => `% ${escapeLatex(text)}\n`;

/** A `tabular` for each table, with the rules of the booktabs package. Titles and footers are comments. */
export function* latex(output: Output): Generator<string> {
  for (const table of output.tables) {
    const { title, columns } = table;
    if (title) yield comment(title);
    yield `\\begin{tabular}{${columns.map((column) => (isNumeric(column) ? 'r' : 'l')).join('')}}\n\\toprule\n`;
    yield `${line(columns.map(headingOf))}\\midrule\n`;
    for (const row of table.rows()) yield line(row.map((cell, at) => showCell(cell, columns[at])));
    yield '\\bottomrule\n\\end{tabular}\n';
  }
  yield* footerOf(output).map(comment);
}

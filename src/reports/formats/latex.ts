import { escapeLatex } from './escape.js';
import { typeset } from './latex-symbols.js';
import { footerOf, partsLeftOut } from './left-out.js';
import { type Column, headingOf, isNumeric, type Marks, type Output, showCell, type Table } from '../table.js';

/** A table with more columns than this spans both columns of a page. */
const NARROW = 4;

const line = (cells: readonly string[]): string => `${cells.join(' & ')} \\\\\n`;
const comment = (text: string): string => `% ${escapeLatex(text)}\n`;

/** A `tabular` for each table, with the rules of booktabs, in a float if it has a caption. Titles and footers are comments. */
export function* latex(output: Output): Generator<string> {
  const leftOut = partsLeftOut(output).map(({ sentence }) => sentence);
  for (const table of output.tables) {
    if (table.title) yield comment(table.title);
    yield* table.caption === undefined ? tabular(table) : float(table, [table.caption, ...leftOut].join(' '));
  }
  yield* footerOf(output).map(comment);
}

/** A table that is wider than the text is scaled down to fit. A signature may break after each of its fields. */
function* float(table: Table, caption: string): Generator<string> {
  const environment = table.columns.length > NARROW || table.columns.some(({ wraps }) => wraps) ? 'table*' : 'table';
  yield `% Needs \\usepackage{booktabs,graphicx}\n\\begin{${environment}}[t]\n\\centering\n`;
  yield '\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n';
  yield* tabular(table, '}');
  yield `\\caption{${typeset(caption).replaceAll('\\textbar{}', '$|$\\allowbreak{}')}}\n\\end{${environment}}\n`;
}

function* tabular(table: Table, closing = ''): Generator<string> {
  const { columns, marks, rules } = table;
  yield `\\begin{tabular}{${columns.map(alignmentOf).join('')}}\n\\toprule\n`;
  if (columns.some(({ group }) => group)) yield groupHeadings(columns);
  yield `${line(columns.map((column) => typeset(headingOf(column))))}\\midrule\n`;
  let place = 0;
  for (const row of table.rows()) {
    if (rules?.includes(place)) yield '\\midrule\n';
    yield line(row.map((cell, at) => marked(typeset(showCell(cell, columns[at])), marks?.[place][at])));
    place++;
  }
  yield `\\bottomrule\n\\end{tabular}${closing}\n`;
}

/** A row in which each group's heading spans its columns, with a short rule below it. */
function groupHeadings(columns: readonly Column[]): string {
  const starts = [...columns.keys()].filter((at) => !columns[at].group || columns[at].group !== columns[at - 1]?.group);
  const spans = starts.map((start, place) => ({
    group: columns[start].group,
    start,
    end: starts[place + 1] ?? columns.length,
  }));
  const cells = spans.map(({ group, start, end }) =>
    group ? `\\multicolumn{${end - start}}{c}{${typeset(group)}}` : '',
  );
  const rules = spans.flatMap(({ group, start, end }) => (group ? `\\cmidrule(lr){${start + 1}-${end}}` : []));
  return `${line(cells)}${rules.join(' ')}\n`;
}

function alignmentOf(column: Column): string {
  return column.wraps ? 'p{0.6\\linewidth}' : isNumeric(column) ? 'r' : 'l';
}

/** The signs take no width, so that the digits of a column stay in line. */
function marked(text: string, { emphasis, star, dagger }: Marks = {}): string {
  const body = emphasis ? `\\${emphasis === 'bold' ? 'textbf' : 'underline'}{${text}}` : text;
  const signs = star ? `{*${dagger ? '\\dagger' : ''}}` : dagger && '\\dagger';
  return signs ? `${body}\\rlap{$^${signs}$}` : body;
}

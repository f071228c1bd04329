import { InputError } from '../errors.js';
import type { Entry } from './lexicon.js';

/** An entry as its file gives it. */
export interface Line extends Entry {
  line: number;
}

export interface ParsedLexicon {
  lines: Line[];
  /** Every category that the file names, even one with no term. */
  categories: string[];
  notes: string[];
}

const NUMBER = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i;
const NRC_ROW = /^([^\t]+)\t([^\t]+)\t([^\t]+)$/;

export const PLUTCHIK = ['anger', 'anticipation', 'disgust', 'fear', 'joy', 'sadness', 'surprise', 'trust'];

/** Reads a LIWC dictionary, a DLATK table or an NRC list, whatever the file is called. */
export async function parseLexicon(text: string, file: string): Promise<ParsedLexicon> {
  const rows = text.split(/\r\n?|\n/);
  const first = rows.find((row) => row.trim())?.trim() ?? '';
  if (first === '%') return parseLiwc(rows, file);
  if (/\bterm\b/i.test(first) && /\bcategory\b/i.test(first)) return parseDlatk(text, first, file);
  return parseNrc(rows, file);
}

function weightOf(text: string, file: string, line: number): number {
  const weight = NUMBER.test(text) ? Number(text.replace(',', '.')) : NaN;
  if (!Number.isFinite(weight)) throw new InputError(`the weight "${text}" must be a number`, { file, line });
  return weight;
}

function withCategories(lines: Line[]): ParsedLexicon {
  return { lines, categories: [...new Set(lines.map(({ category }) => category))], notes: [] };
}

/** `%`, lines of `id name`, `%`, then lines of `word id...`. */
export function parseLiwc(rows: readonly string[], file: string): ParsedLexicon {
  const names = new Map<number, string>();
  const lines: Line[] = [];
  const conditional: number[] = [];
  let marks = 0;
  for (const [index, untrimmed] of rows.entries()) {
    const [row, line] = [untrimmed.trim(), index + 1];
    if (row === '%') marks++;
    if (row === '%' || row === '') continue;
    if (marks === 1) {
      const heading = /^(\d+)\s+([^\t]+?)\s*(?:[(\t].*)?$/.exec(row);
      if (!heading) throw new InputError('expected a number and a name, or the % that ends them', { file, line });
      names.set(Number(heading[1]), heading[2]);
      continue;
    }
    const entry = (row.includes('\t') ? /^([^\t]+?) *\t\s*(.+)$/ : /^(.+?) +(\d[\d ]*)$/).exec(row);
    if (!entry) throw new InputError('expected a word, a tab and the numbers of its categories', { file, line });
    const [, term, ids] = entry;
    // LIWC makes a few words depend on their neighbours: `kind <of>131/125`, `(to) like`.
    const onNeighbour = /[(<][\w ]+[)>]\S*/g;
    if (term.search(onNeighbour) >= 0 || ids.search(onNeighbour) >= 0) conditional.push(line);
    for (const id of new Set(ids.replace(onNeighbour, '').match(/\S+/g))) {
      const category = names.get(Number(id));
      if (!category) throw new InputError(`category ${id} is not listed between the two % lines`, { file, line });
      lines.push({ term, category, weight: 1, line });
    }
  }
  const notes = conditional.map((line) => `${file}:${line}: a rule on neighbouring words is not applied`);
  return { lines, categories: [...new Set(names.values())], notes };
}

/** CSV with the columns `term`, `category` and, unless all are 1, `weight`. */
async function parseDlatk(text: string, header: string, file: string): Promise<ParsedLexicon> {
  const { parse, CsvError } = await import('csv-parse/sync');
  const lines: Line[] = [];
  try {
    parse<null, Partial<Record<string, string>>>(text, {
      delimiter: /[,;\t]/.exec(header)?.[0],
      columns: (names: string[]) => {
        const columns = names.map((name) => name.toLowerCase());
        if (
          columns.includes('term') &&
          columns.includes('category') &&
          (columns.length === 2 || columns.includes('weight'))
        ) {
          return columns;
        }
        throw new InputError(`the columns must be term, category and weight (found ${names.join(', ')})`, { file });
      },
      trim: true,
      relax_quotes: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
      on_record: ({ term, category, weight = '1' }, { lines: line }) => {
        if (!term || !category) throw new InputError('the term or the category is blank', { file, line });
        lines.push({ term, category, weight: weightOf(weight, file, line), line });
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const location = { file, line: Number(error.lines) };
    throw new InputError(`${error.message}: put double quotes around a term with a comma or a quote`, location);
  }
  return withCategories(lines);
}

/** After any lines of prose, `emotion term score` (Hashtag) or `term emotion score` (EmoLex), with tabs between. */
function parseNrc(rows: readonly string[], file: string): ParsedLexicon {
  const start = rows.findIndex((row) => NUMBER.test(NRC_ROW.exec(row.trim())?.[3] ?? ''));
  if (start < 0) {
    const formats = 'a CSV headed term,category,weight, a LIWC .dic, or an NRC list with three columns between tabs';
    throw new InputError(`this is not a lexicon: expected ${formats}`, { file });
  }
  const lines: Line[] = [];
  for (let line = start + 1; line <= rows.length; line++) {
    const row = rows[line - 1].trim();
    if (!row) continue;
    const cells = NRC_ROW.exec(row);
    if (!cells) throw new InputError('expected three columns between tabs', { file, line });
    lines.push({ term: cells[1].trim(), category: cells[2].trim(), weight: weightOf(cells[3], file, line), line });
  }
  const emotionsIn = (column: 'term' | 'category'): number =>
    lines.filter((line) => PLUTCHIK.includes(line[column].toLowerCase())).length;
  if (emotionsIn('term') > emotionsIn('category')) {
    for (const line of lines) [line.term, line.category] = [line.category, line.term];
  }
  return withCategories(lines);
}

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { text as wholeText } from 'node:stream/consumers';
import { InputError, messageOf } from '../errors.js';
import { packagePath } from '../package.js';
import { parseLexicon, parseLiwc, type Line } from './lexicon-formats.js';
import { normalTerm, type Entry } from './lexicon.js';

export interface LexiconFile {
  readonly path: string;
  /** Of the entries, so that a file keeps it when it is moved or saved in another encoding. */
  readonly digest: string;
  readonly categories: readonly string[];
  /** With normal terms and lower-cased categories, each pair once. */
  readonly entries: readonly Entry[];
  readonly notes: readonly string[];
}

const HEADER = 'term,category,weight\n';

const digestOf = (table: string): string => createHash('sha256').update(table).digest('hex').slice(0, 16);
const tableOf = (entries: readonly Entry[]): string =>
  HEADER + entries.map(({ term, category, weight }) => `${term},${category},${weight}\n`).join('');

/** A file of `lexicons/`. Its terms are normal and need no quotes, which lets every run start without a CSV parser. */
export function readShippedLexicon(name: string): LexiconFile {
  const path = packagePath(`lexicons/${name}`);
  const text = readFileSync(path, 'utf8').replaceAll('\r', '');
  const rows = text.trimEnd().split('\n');
  if (name.endsWith('.dic')) {
    const { lines, categories } = parseLiwc(rows, path);
    return { path, digest: digestOf(tableOf(lines)), categories, entries: lines, notes: [] };
  }
  const categories = new Set<string>();
  const entries = rows.slice(1).map((row) => {
    const cells = row.split(',');
    categories.add(cells[1]);
    return { term: cells[0], category: cells[1], weight: Number(cells[2]) };
  });
  return { path, digest: digestOf(text), categories: [...categories], entries, notes: [] };
}

/** A user's own lexicon, in any of the formats. */
export async function readLexicon(path: string): Promise<LexiconFile> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new InputError(`cannot read this lexicon (${messageOf(error)})`, { file: path });
  });
  const { default: Decoder } = await import('autodetect-decoder-stream');
  const { lines, categories, notes } = await parseLexicon(await wholeText(new Decoder().end(bytes)), path);
  if (lines.length === 0) throw new InputError('this lexicon has no terms', { file: path });
  const { entries, conflicts } = distinctEntries(lines);
  if (conflicts.length > 0) {
    const [{ term, line }] = conflicts;
    notes.push(
      `${path}: left out ${conflicts.length} of ${lines.length} entries that give an earlier term another weight, ` +
        `such as "${term}" on line ${line}`,
    );
  }
  const names = [...new Set(categories.map((category) => category.toLowerCase()))];
  return { path, digest: digestOf(tableOf(entries)), categories: names, entries, notes };
}

/** Terms that differ only in case, spacing or the shape of an apostrophe are one term, and the first stands. */
function distinctEntries(lines: readonly Line[]): { entries: Entry[]; conflicts: Line[] } {
  const entries = new Map<string, Entry>();
  const conflicts: Line[] = [];
  for (const line of lines) {
    const entry = { term: normalTerm(line.term), category: line.category.toLowerCase(), weight: line.weight };
    const key = `${entry.category}\t${entry.term}`;
    const earlier = entries.get(key);
    if (!earlier) entries.set(key, entry);
    else if (earlier.weight !== entry.weight) conflicts.push(line);
  }
  return { entries: [...entries.values()], conflicts };
}

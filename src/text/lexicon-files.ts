import { createHash } from 'node:crypto';
import { InputError, messageOf } from '../errors.js';
import { readTextFile } from './decode.js';
import { type Line, parseLexicon } from './lexicon-formats.js';
import { type Entry, type FindEntries, normalTerm, STEM } from './lexicon.js';

export interface LexiconFile {
  readonly path: string;
  /** Of the entries, so that a file keeps it when it is moved or saved in another encoding. */
  readonly digest: string;
  readonly categories: readonly string[];
  /** With normal terms and lower-cased categories, each pair once. */
  readonly entries: readonly Entry[];
  /** The rest of the entries, where a file is not read at once. */
  readonly find?: FindEntries;
  readonly notes: readonly string[];
}

const HEADER = 'term,category,weight\n';

export const digestOf = (table: string): string => createHash('sha256').update(table).digest('hex').slice(0, 16);
export const tableOf = (entries: readonly Entry[]): string =>
  HEADER + entries.map(({ term, category, weight }) => `${term},${category},${weight}\n`).join('');

/** A user's own lexicon, in any of the formats. */
export async function readLexicon(path: string): Promise<LexiconFile> {
  const { lines, categories, notes } = await parseLexicon(await readText(path), path);
  if (lines.length === 0) throw new InputError('this lexicon has no terms', { file: path });
  const { entries, conflicts } = distinctEntries(lines);
  if (conflicts.length > 0) {
    const [{ term, line }] = conflicts;
    notes.push(
      `${path}: left out ${conflicts.length} of ${lines.length} entries that give an earlier term another weight, ` +
        `such as "${term}" on line ${line}`,
    );
  }
  const misread = lines.filter(({ term }) => !normalTerm(term) || term.replace(STEM, '').includes('*'));
  if (misread.length > 0) {
    const [{ term, line }] = misread;
    notes.push(
      `${path}: ${misread.length} of ${lines.length} entries may never match, such as "${term}" on line ${line}. ` +
        'A * stands for any letters only at the end of a word; anywhere else it matches an asterisk.',
    );
  }
  const names = [...new Set(categories.map((category) => category.toLowerCase()))];
  return { path, digest: digestOf(tableOf(entries)), categories: names, entries, notes };
}

async function readText(path: string): Promise<string> {
  try {
    return await readTextFile(path);
  } catch (error) {
    throw new InputError(`cannot read this lexicon as text (${messageOf(error)})`, { file: path });
  }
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

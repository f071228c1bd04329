import { readFileSync } from 'node:fs';
import { packagePath } from '../package.js';
import { digestOf, tableOf, type LexiconFile } from './lexicon-files.js';
import { parseLiwc } from './lexicon-formats.js';
import { INTERCEPT, type Entry } from './lexicon.js';

function read(name: string): { path: string; text: string } {
  const path = packagePath(`lexicons/${name}`);
  return { path, text: readFileSync(path, 'utf8').replaceAll('\r', '') };
}

/** A `.dic` file of `lexicons/`. */
export function shippedClasses(name: string): LexiconFile {
  const { path, text } = read(name);
  const { lines, categories } = parseLiwc(text.split('\n'), path);
  return { path, digest: digestOf(tableOf(lines)), categories, entries: lines, notes: [] };
}

/**
 * A CSV file of `lexicons/`. Parsing these whole would take longer than all the rest of a small run, so they are
 * written sorted, with normal terms and no quotes, and each word is looked up when it is first met.
 */
export function shippedTable(name: string, categories: readonly string[]): LexiconFile {
  const { path, text } = read(name);
  const find = (token: string): Entry[] => entriesStartingWith(text, token);
  return { path, digest: digestOf(text), categories, entries: find(INTERCEPT), find, notes: [] };
}

const FIRST_TOKEN = /[^ ,]*/y;

function entriesStartingWith(table: string, token: string): Entry[] {
  const after = (offset: number): number => table.indexOf('\n', offset) + 1;
  const tokenAt = (row: number): string => {
    FIRST_TOKEN.lastIndex = row;
    FIRST_TOKEN.test(table);
    return table.slice(row, FIRST_TOKEN.lastIndex);
  };
  let [row, end] = [after(0), table.length];
  while (row < end) {
    const next = after((row + end) >> 1);
    const middle = next < end ? next : row;
    const firstLetters = table.charCodeAt(middle) - token.charCodeAt(0);
    if (firstLetters === 0 ? tokenAt(middle) < token : firstLetters < 0) row = after(middle);
    else end = middle;
  }
  const entries: Entry[] = [];
  for (; tokenAt(row) === token; row = after(row)) {
    const [term, category, weight] = table.slice(row, after(row)).split(',');
    entries.push({ term, category, weight: Number(weight) });
  }
  return entries;
}

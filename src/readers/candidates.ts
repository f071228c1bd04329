import { InputError } from '../errors.js';
import type { Source } from '../hierarchy/levels.js';
import type { Observer } from '../observer.js';
import { plainName, quoted } from './fields/names.js';
import { FileNotes } from './notes.js';
import type { FileOptions } from './options.js';
import { readRecords } from './containers/records.js';
import { idOf, textOf, Values } from './fields/values.js';

/** One speaker's past responses, and the candidates for the next. */
export interface CandidateSet {
  readonly id: string;
  readonly history: readonly string[];
  readonly candidates: readonly string[];
}

const COLUMNS = { id: ['id'], history: ['history', 'past_responses', 'past'], candidates: ['candidates'] };

export async function readCandidates(
  input: string,
  options: FileOptions,
  observer: Observer,
): Promise<{ source: Source; sets: CandidateSet[] }> {
  const columns = Object.values(COLUMNS).flat();
  const { path, format, cells, digest, records } = await readRecords(input, { ...options, columns }, observer);
  const notes = new FileNotes(path, observer);
  const values = new Values(cells, notes);
  const ids = new Set<string>();

  function setOf(fields: Record<string, unknown>, number: number): CandidateSet {
    const names = Object.keys(fields);
    const find = (role: keyof typeof COLUMNS): unknown =>
      Object.entries(fields).find(([name]) => COLUMNS[role].map(plainName).includes(plainName(name)))?.[1];
    const texts = (role: 'history' | 'candidates'): string[] => {
      const items = values.list(find(role), role);
      if (items?.length) return items.map((item) => textOf(item, role));
      throw new InputError(
        `"${role}" is missing or empty (found ${quoted(names)}): each row needs "history", a list of the speaker's ` +
          'past responses, and "candidates", a list of responses to order',
      );
    };
    const id = idOf(find('id'), 'id') ?? String(number);
    if (ids.has(id))
      notes.count("rows that repeat an id, and are ranked apart (put a speaker's candidates in one list)");
    ids.add(id);
    const history = texts('history').filter((text) => {
      if (!text.trim()) notes.count('blank past responses, which are left out');
      return text.trim();
    });
    if (history.length === 0) throw new InputError('"history" has only blank texts (give at least one past response)');
    return { id, history, candidates: texts('candidates') };
  }

  const sets = records.map(({ line, fields }, index) => {
    notes.line = line;
    try {
      return setOf(fields, index + 1);
    } catch (error) {
      throw error instanceof InputError ? new InputError(error.problem, { file: path, line }) : error;
    }
  });
  notes.flush();
  return { source: { path, name: 'candidates', format, digest, rows: records.length, skipped: 0 }, sets };
}

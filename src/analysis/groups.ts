import { InputError } from '../errors.js';
import { field, type Turn } from '../hierarchy/levels.js';
import { groupBy } from '../hierarchy/units.js';

export interface Group {
  /** The field's value as text. Absent where nothing is grouped. */
  group?: string;
  turns: readonly Turn[];
}

/** The group of the turns that do not have the field. */
const MISSING = '(none)';

/** The turns for each value of `meta.FIELD`, in the order of the values; all the turns as one group without `by`. */
export function groupsOf(turns: readonly Turn[], by?: string): Group[] {
  if (by === undefined) return [{ turns }];
  const name = by.replace(/^meta\./, '');
  if (turns.length > 0 && turns.every(({ meta }) => field(meta, name) === undefined)) {
    const fields = [...new Set(turns.flatMap(({ meta }) => Object.keys(meta)))].map((each) => `meta.${each}`);
    throw new InputError(`--by ${by}: no row has the field "${name}" (found: ${fields.join(', ') || 'no metadata'})`);
  }
  const groups = groupBy(turns, ({ meta }) => {
    const value = field(meta, name) ?? '';
    return (typeof value === 'string' ? value : JSON.stringify(value)) || MISSING;
  });
  const { compare } = new Intl.Collator('en', { numeric: true });
  return Array.from(groups, ([group, members]) => ({ group, turns: members })).sort((a, b) =>
    compare(a.group, b.group),
  );
}

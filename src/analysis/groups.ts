import { InputError } from '../errors.js';
import { field, type Turn } from '../hierarchy/levels.js';
import { groupBy, unitsOf } from '../hierarchy/units.js';
import { copyRecord, emptyScored, isOfDialogs, type Run } from '../scoring/run.js';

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

/**
 * The run in which every group counts each of its dialogs' ratings once. A dialog's statistics are carried by its first
 * turn, which may lie in another group, so they are copied to its first turn in each. No turn's own value changes.
 */
export function withinGroups(run: Run, by?: string): Run {
  if (by === undefined) return run;
  const { turns } = run.corpus;
  const metrics = run.metrics.map((scored) => {
    if (!isOfDialogs(scored)) return scored;
    const carriers = new Set(
      groupsOf(turns, by).flatMap((group) =>
        Array.from(unitsOf(group.turns, 'dialog'), (unit) =>
          unit.turns.reduce((first, turn) => (turn.number < first.number ? turn : first)),
        ),
      ),
    );
    const copy = emptyScored(scored, turns.length);
    for (const turn of turns) {
      const { index } = carriers.has(turn) ? turn.dialog.turns[0] : turn;
      copyRecord(scored, index, copy, turn.index);
    }
    return copy;
  });
  return { ...run, metrics };
}

import { InputError } from '../errors.js';
import { field, type Turn } from '../hierarchy/levels.js';
import { groupBy } from '../hierarchy/units.js';
import { UNOBSERVED } from '../observer.js';
import { copyTurns } from '../scoring/assemble.js';
import { measure } from '../scoring/measure.js';
import { emptyScored, record, type Run } from '../scoring/run.js';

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

/** The run in which each group has the values that it would have alone, also where a dialog lies in several groups. */
export async function withinGroups(run: Run, by?: string): Promise<Run> {
  const { turns, sources } = run.corpus;
  const selection = run.metrics
    .filter(({ metric }) => metric.readsDialog)
    .map(({ metric, options, signature }) => ({ metric, options, signature, byName: true }));
  if (by === undefined || selection.length === 0) return run;

  const regrouped = selection.map(({ metric, options, signature }) =>
    emptyScored(metric, options, signature, turns.length),
  );
  for (const group of groupsOf(turns, by)) {
    const alone = copyTurns(
      group.turns.map((turn) => ({ turn })),
      sources,
      true,
    );
    const { metrics } = await measure(alone, turns, selection, {}, UNOBSERVED);
    metrics.forEach(({ columns }, which) =>
      group.turns.forEach(({ index }, at) =>
        record(regrouped[which], index, columns.reasons.get(at) ?? columns.get(at)),
      ),
    );
  }
  return { ...run, metrics: run.metrics.map((scored) => regrouped.find(({ id }) => id === scored.id) ?? scored) };
}

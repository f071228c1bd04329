/** Where several agents of a system have a dialog of one name, these are repeats of it, and not independent. */
import type { Dialog, Turn } from '../../hierarchy/levels.js';
import { groupBy } from '../../hierarchy/units.js';

/** The same for all the repeats of a dialog. */
export const clusterOf = (dialog: Dialog): Dialog | string => (dialog.named ? dialog.name : dialog);

const keyOf = ({ dialog, number }: Turn): string | undefined => (dialog.named ? `${number} ${dialog.name}` : undefined);

/** For a turn, all the repeats of it among these turns. They are the same list for each of them. */
export function repeatsAmong(turns: readonly Turn[]): (turn: Turn) => Turn[] {
  const repeats = groupBy(turns, keyOf);
  repeats.delete(undefined);
  return (turn) => repeats.get(keyOf(turn)) ?? [turn];
}

/** For a turn of the new run, the baseline's repeats of it, its own counterpart among them. */
export function repeatsIn(before: readonly Turn[], counterpartOf: ReadonlyMap<Turn, Turn>): (turn: Turn) => Turn[] {
  const repeatsOf = repeatsAmong(before);
  // A run may have more repeats than its baseline. Those beyond stand where another repeat of their turn does.
  const standIns = new Map(Array.from(counterpartOf, ([turn, old]) => [keyOf(turn), old]));
  standIns.delete(undefined);
  return (turn) => {
    const old = counterpartOf.get(turn) ?? standIns.get(keyOf(turn));
    return old ? repeatsOf(old) : [];
  };
}

import type { Turn } from '../../hierarchy/levels.js';
import { studentP } from '../../stats/student.js';
import { clusterOf } from './repeats.js';

/** Some turns that became worse in one way, against those that became better. */
export interface Shift {
  worse: Turn[];
  better: number;
  /** How many more became worse than better, as a share of all the turns. */
  share: number;
  /** The one-sided p that chance does not explain it; `null` if nothing changed, or there is only one dialog. */
  p: number | null;
}

/**
 * `changeOf` gives 1 for a turn that became worse, -1 for one that became better, and otherwise 0. The test is that of
 * any metric of whole numbers: Student's over dialogs, with a continuity correction that makes it McNemar's for rare events.
 * `unitOf` may put something else in the place of a turn's dialog.
 */
export function shiftOf(
  turns: readonly Turn[],
  changeOf: (turn: Turn) => number,
  unitOf = (turn: Turn): unknown => clusterOf(turn.dialog),
): Shift {
  const worse: Turn[] = [];
  const byDialog = new Map<unknown, number>();
  let better = 0;
  for (const turn of turns) {
    const change = changeOf(turn);
    if (change > 0) worse.push(turn);
    if (change < 0) better++;
    const cluster = unitOf(turn);
    byDialog.set(cluster, (byDialog.get(cluster) ?? 0) + change);
  }
  const [net, dialogs] = [worse.length - better, byDialog.size];
  const changes = [...byDialog.values()].filter((change) => change !== 0);
  const size = Math.sqrt(changes.reduce((squares, change) => squares + change ** 2, 0));
  const correction = (dialogs - changes.length + 1) / (dialogs + 1);
  const p = changes.length === 0 || dialogs < 2 ? null : studentP(net - correction, size, dialogs);
  return { worse, better, share: net / (turns.length || 1), p };
}

/** pass^k, the chance that k repeats of a dialog all pass (Yao et al. 2024, "τ-bench", arXiv:2406.12045). */
import { mean } from 'simple-statistics';
import { InputError } from '../errors.js';
import { hasCrashed } from '../hierarchy/call.js';
import type { Corpus, Turn } from '../hierarchy/levels.js';
import { groupBy } from '../hierarchy/units.js';
import { turnValue } from '../scoring/pool.js';
import type { ScoredMetric } from '../scoring/run.js';
import { chanceOfAll } from '../stats/drawing.js';
import { isUnjudged } from './checks/accounting.js';

export interface PassK {
  /** For k from 1 to the number of agents; `null` if the metric applies to no dialog. */
  pass_k: number[] | null;
  /** The dialogs that the means are over. */
  pass_k_dialogs: number;
  /** The dialogs that pass with some agents and not with others. */
  flaky: { dialog: string; passes: number }[];
}

/** Of one system's turns. A repeat that is missing, crashed or could not be judged has not passed. */
export function passKOf(scored: ScoredMetric, turns: readonly Turn[], failures: ReadonlySet<Turn>): PassK {
  const { name, agents } = turns[0].dialog.agent.system;
  if (agents.length > 1 && turns.some(({ dialog }) => !dialog.named))
    throw new InputError(
      `--pass-k cannot tell which dialogs of ${name} are repeats (give their rows one "dialog" or "id")`,
    );
  const dialogs = [...groupBy(turns, ({ dialog }) => dialog.name)]
    .filter(([, all]) => all.some((turn) => applies(scored, turn)))
    .map(([dialog, all]) => {
      const repeats = [...groupBy(all, (turn) => turn.dialog).values()];
      return { dialog, passes: repeats.filter((repeat) => hasPassed(scored, repeat, failures)).length };
    });
  const meanFor = (k: number): number => mean(dialogs.map(({ passes }) => chanceOfAll(passes, agents.length, k)));
  return {
    pass_k: dialogs.length > 0 ? agents.map((_, place) => meanFor(place + 1)) : null,
    pass_k_dialogs: dialogs.length,
    flaky: dialogs.filter(({ passes }) => passes > 0 && passes < agents.length),
  };
}

export function missingRepeatNotes({ systems }: Corpus): string[] {
  return systems.flatMap(({ name, agents }) => {
    const names = agents.flatMap(({ dialogs }) => dialogs.map((dialog) => dialog.name));
    const missing = new Set(names).size * agents.length - names.length;
    return missing > 0
      ? `The agents of ${name} lack ${missing} repeats of its dialogs, which pass^k counts as not passed.`
      : [];
  });
}

function applies(scored: ScoredMetric, turn: Turn): boolean {
  if (turnValue(scored, turn) !== null || isUnjudged(scored, turn)) return true;
  // A crash may be why there is no value, but it is not why a turn has no expectations.
  return hasCrashed(turn.call) && scored.columns.reasons.get(turn.index) !== 'no_expect';
}

function hasPassed(scored: ScoredMetric, turns: readonly Turn[], failures: ReadonlySet<Turn>): boolean {
  if (turns.some((turn) => hasCrashed(turn.call) || isUnjudged(scored, turn))) return false;
  const { metric, options } = scored;
  const values = turns.flatMap((turn) => turnValue(scored, turn) ?? []);
  // A reward has judged the whole dialog, while a metric that looks for faults finds none in a reply that is cut off.
  if (!metric.isFault) return values.length > 0 && values.every((value) => value === 1);
  return !turns.some((turn) => failures.has(turn)) && !values.some((value) => metric.isFault?.(value, options));
}

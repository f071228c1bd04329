import type { Dialog, Turn } from '../../hierarchy/levels.js';
import type { Run } from '../../scoring/run.js';
import type { Counterparts } from '../checks/counterparts.js';
import type { DetailedSystem, ReportDetail } from './data.js';
import { agentsOf, type DialogContext } from './dialogs.js';
import { histogramsOf } from './distributions.js';

/** A page shows so many of the turns that the run lacks. */
const MOST_MISSING = 10_000;

export interface DetailPlan {
  /** Each system's turns, in the order of the leaderboard. */
  systems: ReadonlyMap<string, readonly Turn[]>;
  items: ReadonlyMap<Turn, number>;
  shown: ReadonlySet<Dialog>;
  /** For each metric, its values by turn index. */
  values: readonly Float64Array[];
  baseline?: { run: Run; systems: readonly Counterparts[] };
}

export function detailOf({ corpus, metrics }: Run, plan: DetailPlan): ReportDetail {
  const { systems, items, shown, values, baseline } = plan;
  const places = new Map<string, number>();
  const context: DialogContext = {
    metrics,
    items,
    namesSources: corpus.sources.length > 1,
    isShown: (dialog) => shown.has(dialog),
    placeOf: (text) => places.get(text) ?? places.set(text, places.size).size - 1,
  };
  const current = Array.from(systems, ([name, turns]) => ({ name, agents: agentsOf(turns, context) }));
  const earlier = baseline?.systems.flatMap((system) => baselineSystem(system, baseline.run, context)) ?? [];
  return {
    texts: [...places.keys()],
    systems: [...current, ...earlier],
    histograms: values.map((list) => histogramsOf(list, [...systems.values()])),
    isSample: corpus.turns.some(({ dialog }) => !shown.has(dialog)),
  };
}

/** The baseline's dialogs that have a counterpart on the page or none at all, each turn under its counterpart's item. */
function baselineSystem(
  { system, before, pairing, lackedBySample }: Counterparts,
  run: Run,
  now: DialogContext,
): DetailedSystem[] {
  if (before.length === 0) return [];
  const dialogs = new Set(pairing.b.filter((_, pair) => now.isShown(pairing.a[pair].dialog)).map((old) => old.dialog));
  const paired = new Set(pairing.b);
  const missing = lackedBySample ? [] : before.filter((old) => !paired.has(old));
  for (const { dialog } of missing.slice(0, MOST_MISSING)) dialogs.add(dialog);
  const context: DialogContext = {
    ...now,
    metrics: now.metrics.map((scored) => run.metrics.find(({ id }) => id === scored?.id)),
    items: new Map(pairing.b.map((old, pair) => [old, now.items.get(pairing.a[pair])!])),
    isShown: (dialog) => dialogs.has(dialog),
  };
  const name = `${before[0].dialog.agent.system.name} (baseline)`;
  return [{ name, baselineOf: system, agents: agentsOf(before, context) }];
}

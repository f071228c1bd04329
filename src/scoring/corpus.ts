import type { Corpus } from '../hierarchy/levels.js';
import { type Observer, recording, UNOBSERVED } from '../observer.js';
import { copyTurns } from './assemble.js';
import { measure, supported } from './measure.js';
import type { RunPlan } from './plan.js';
import type { Run } from './run.js';
import { type Selected, selectMetrics } from './selection.js';
import { subsetOf } from './subset.js';

/** Scores conversations that have been read already. */
export function scoreCorpus(corpus: Corpus, plan: RunPlan, observer = UNOBSERVED): Promise<Run> {
  return keepingNotes(observer, (noting) => scoreNew(corpus, selectMetrics(plan.choice), plan, noting));
}

export async function keepingNotes(observer: Observer, make: (noting: Observer) => Promise<Run>): Promise<Run> {
  const noting = recording(observer);
  return { ...(await make(noting)), notes: noting.notes };
}

export async function scoreNew(
  whole: Corpus,
  selection: readonly Selected[],
  plan: RunPlan,
  observer: Observer,
): Promise<Run> {
  plan.checkInput?.(whole);
  const metrics = supported(selection, whole.turns, observer);
  const subset = subsetOf(whole, plan.subset);
  const corpus = subset
    ? copyTurns(
        subset.turns.map((turn) => ({ turn })),
        whole.sources,
        plan.reading.dataSets,
      )
    : whole;
  const measured = await measure(corpus, whole.turns, metrics, plan.scoring, observer);
  return {
    corpus,
    ...measured,
    preset: plan.choice.preset,
    resourceFlags: plan.scoring.resourceFlags,
    raw: plan.reading.raw ?? false,
    sample: subset?.sample,
    sampledFrom: subset?.sampledFrom,
    shard: subset?.shard,
    notes: [],
  };
}

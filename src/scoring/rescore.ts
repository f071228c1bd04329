import { InputError } from '../errors.js';
import { isCustom } from '../metrics/custom.js';
import type { Observer } from '../observer.js';
import { assemble, type NamedRun } from './assemble.js';
import { measure, supported } from './measure.js';
import type { RunPlan } from './plan.js';
import type { Run, ScoredMetric } from './run.js';
import type { Selected } from './selection.js';
import { parseSignature } from './signature.js';
import { subsetOf } from './subset.js';

/** A saved run with the selected metrics: its own statistics where they fit, and new ones from its texts otherwise. */
export async function rescore(
  { name, run }: NamedRun,
  selection: readonly Selected[],
  plan: RunPlan,
  observer: Observer,
): Promise<Run> {
  const { corpus } = run;
  const given = plan.scoring.resourceFlags;
  const earlier = ({ metric }: Selected): ScoredMetric | undefined => run.metrics.find(({ id }) => id === metric.id);
  const kept = (selected: Selected): ScoredMetric | undefined => {
    const scored = earlier(selected);
    if (!scored || given.length > 0 || (plan.reading.ratings && scored.id.startsWith('rating.'))) return undefined;
    if (selected.metric.isAsSaved?.(parseSignature(scored.signature), plan.scoring.models) === false) return undefined;
    const same = Object.entries(selected.options).every(
      ([key, value]) => key === 'direction' || value === scored.options[key],
    );
    return same ? ({ ...scored, metric: selected.metric, options: selected.options } as ScoredMetric) : undefined;
  };
  const missing = selection.filter((selected) => !kept(selected));
  const anew = corpus.turns.length > 0 ? supported(missing, corpus.turns, observer) : missing;

  const lacking = run.resourceFlags.filter((flag) => !given.includes(flag)).join(', ');
  if (lacking && given.length > 0 && anew.some(earlier)) {
    throw new InputError(
      `${given.join(', ')} has this run scored anew, but it was saved with ${lacking} (give that again too)`,
      {
        file: name,
      },
    );
  }
  if (lacking && anew.some(({ metric }) => !isCustom(metric))) {
    observer.note(
      `${name} was saved with ${lacking}. Computed now, without that: ${anew.map(({ metric }) => metric.id).join(', ')}.`,
    );
  }
  const fresh = await measure(corpus, corpus.turns, anew, plan.scoring, observer);
  const whole: Run = {
    ...run,
    metrics: selection.flatMap(
      (selected) => kept(selected) ?? fresh.metrics.filter(({ id }) => id === selected.metric.id),
    ),
    predictions:
      given.length > 0 ? (fresh.predictions ?? run.predictions) : updated(run.predictions, fresh.predictions),
    device: fresh.device ?? run.device,
    preset: plan.choice.preset ?? run.preset,
    resourceFlags: given.length > 0 ? given : run.resourceFlags,
  };

  const subset = subsetOf(corpus, plan.subset);
  if (!subset) return whole;
  if (run.shard || (run.sample && subset.sample)) {
    throw new InputError('this run is a sample or a shard already (take --sample or --shard from its input)', {
      file: name,
    });
  }
  const picks = subset.turns.map((turn) => ({ run: whole, turn }));
  return {
    ...assemble(whole, picks, corpus.sources, plan.reading.dataSets),
    sample: subset.sample ?? run.sample,
    sampledFrom: subset.sampledFrom ?? run.sampledFrom,
    shard: subset.shard,
  };
}

/** A new metric that reads responses alone leaves the references' predictions, on which kept metrics rest. */
function updated(saved: Run['predictions'], fresh: Run['predictions']): Run['predictions'] {
  const merged = fresh?.map((turn, index) => ({
    signals: turn?.signals,
    referenceSignals: turn?.referenceSignals ?? saved?.[index]?.referenceSignals,
  }));
  return merged ?? saved;
}

/** Brings a baseline up to date from its own texts, so that an upgrade of dialeval fails no build. */
import { failed } from '../metrics/chatbot/failed.js';
import { isCustom } from '../metrics/custom.js';
import { isJudged } from '../metrics/judge/index.js';
import { defaultsOf } from '../metrics/options.js';
import { findPreset } from '../metrics/presets.js';
import { type Observer, UNOBSERVED } from '../observer.js';
import { measure, type ScoringSettings } from './measure.js';
import type { Run, ScoredMetric } from './run.js';
import { selectMetrics } from './selection.js';

/** Every baseline check counts failed turns, whichever metrics the run was scored with. */
export async function withFailed(run: Run, scoring: ScoringSettings): Promise<Run> {
  if (run.metrics.some(({ id }) => id === failed.id)) return run;
  const selection = selectMetrics({ metrics: [failed.id] });
  const { metrics } = await measure(run.corpus, run.corpus.turns, selection, scoring, UNOBSERVED);
  return { ...run, metrics: [...run.metrics, ...metrics] };
}

/** The baseline with those of the run's metrics that it lacks, or has in an older form. What is saved stays as it is. */
export async function updateBaseline(
  saved: Run,
  run: Run,
  scoring: ScoringSettings,
  observer: Observer,
): Promise<{ baseline: Run; notes: string[] }> {
  const inPreset = run.preset === undefined ? [] : findPreset(run.preset).metrics;
  const hasOwnResources = saved.resourceFlags.length + run.resourceFlags.length > 0;
  const wanted = run.metrics.filter((now) => {
    const before = saved.metrics.find(({ id }) => id === now.id);
    if (before) return now.signature !== before.signature && isOutdated(before, now, hasOwnResources);
    return (
      now.metric.direction(now.options) !== 'none' && (inPreset.includes(now.id) || now.metric.isFault !== undefined)
    );
  });
  if (wanted.length === 0) return { baseline: saved, notes: [] };

  const selection = wanted.map(({ metric, options }) => ({ metric, options, askedBy: 'implication' as const }));
  // What a metric notes about the old replies would be taken to hold for the new ones.
  const quiet = { ...observer, note: () => undefined };
  const { metrics } = await measure(saved.corpus, saved.corpus.turns, selection, scoring, quiet);
  const fresh = metrics.filter(({ signature }, place) => signature === wanted[place].signature);
  const kept = saved.metrics.filter(({ id }) => !fresh.some((scored) => scored.id === id));
  const ids = fresh.map(({ id }) => id).filter((id) => id !== failed.id);
  const notes = [`the baseline was scored again from its texts, as it lacks today's form of: ${ids.join(', ')}`];
  return { baseline: { ...saved, metrics: [...kept, ...fresh] }, notes: ids.length > 0 ? notes : [] };
}

/** Whether two signatures differ through dialeval itself, and not through what the user chose. */
function isOutdated(before: ScoredMetric, now: ScoredMetric, hasOwnResources: boolean): boolean {
  const { metric, options, version } = now;
  if (metric.isTransient || before.version < version) return true;
  if (hasOwnResources || isCustom(metric) || isJudged(metric)) return false;
  const isDefaultModel = options.model === defaultsOf(metric.options).model;
  return Object.entries(options).every(
    ([name, value]) => value === before.options[name] || name === 'direction' || (name === 'model' && isDefaultModel),
  );
}

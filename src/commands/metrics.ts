import type { Metric } from '../metrics/metric.js';
import { findMetric, METRICS } from '../metrics/registry.js';
import { loadRubrics } from './options/judge.js';
import { loadPlugins } from './options/plugins.js';
import type { Options } from './options/settings.js';
import { startCommand } from './start.js';

/** The metrics with these ids, or all of them. */
export async function metrics(ids: readonly string[], options: Options<'metrics'> = {}): Promise<Metric[]> {
  const { settings } = await startCommand('metrics', options);
  const plugins = [...(await loadPlugins(settings.plugin)), ...(await loadRubrics(settings.rubric))];
  const listed = ids.length > 0 ? ids : [...new Set([...METRICS, ...plugins].map(({ id }) => id))];
  return listed.map((id) => findMetric(id, plugins));
}

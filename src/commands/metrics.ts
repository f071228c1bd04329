import type { Metric } from '../metrics/metric.js';
import { findMetric, METRICS } from '../metrics/registry.js';
import { loadRubrics } from './options/judge.js';
import { loadPlugins } from './options/plugins.js';
import { OPTION_TABLES } from './options/tables.js';
import type { CallOptions, MetricOptions } from './options/types.js';
import { startCommand } from './start.js';

export interface MetricsOptions extends CallOptions {
  /** Metrics of your own, to list with the others. */
  plugin?: MetricOptions['plugin'];
  rubric?: MetricOptions['rubric'];
}

/** The metrics with these ids, or all of them. */
export async function metrics(ids: readonly string[], options: MetricsOptions = {}): Promise<Metric[]> {
  const { settings } = await startCommand(OPTION_TABLES.metrics, options);
  const plugins = [...(await loadPlugins(settings.plugin)), ...(await loadRubrics(settings.rubric))];
  const listed = ids.length > 0 ? ids : [...new Set([...METRICS, ...plugins].map(({ id }) => id))];
  return listed.map((id) => findMetric(id, plugins));
}

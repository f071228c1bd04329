import { Command } from 'commander';
import { findMetric, METRICS } from '../metrics/registry.js';
import type { Format } from '../reports/formats/index.js';
import { metricsOutput } from '../reports/views/metrics.js';
import { addFormatOption } from './options.js';
import { present } from './present.js';

export function command(): Command {
  return addFormatOption(new Command('metrics'))
    .description('list the metrics and presets')
    .argument('[id...]', 'show these metrics, with their options')
    .action((ids: string[], { format }: { format: Format }) =>
      present(ids.length > 0 ? metricsOutput(ids.map(findMetric), true) : metricsOutput(METRICS, false), format),
    );
}

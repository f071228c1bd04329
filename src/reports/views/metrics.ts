import type { Metric } from '../../metrics/metric.js';
import { defaultsOf } from '../../metrics/options.js';
import { PRESETS } from '../../metrics/presets.js';
import type { Column, Output } from '../table.js';

const texts = (...names: string[]): Column[] => names.map((name, at) => ({ name, type: 'text', key: at === 0 }));

function describe(metric: Metric): {
  id: string;
  version: number;
  description: string;
  range: (number | null)[];
  direction: string;
  requires: readonly string[];
  presets: string[];
  options: { name: string; default: unknown; expects: string; description: string }[];
} {
  const { id, version, description } = metric;
  const defaults = defaultsOf(metric.options);
  return {
    id,
    version,
    description,
    range: metric.range(defaults).map((bound) => (Number.isFinite(bound) ? bound : null)),
    direction: metric.direction(defaults),
    requires: metric.requires?.(defaults) ?? [],
    presets: PRESETS.filter(({ metrics }) => metrics.includes(id)).map(({ name }) => name),
    options: Object.entries(metric.options).map(([name, spec]) => ({
      name,
      default: spec.default,
      expects: spec.expects,
      description: spec.description,
    })),
  };
}

function showRange([low, high]: (number | null)[]): string {
  if (high === null) return low === null ? 'any' : `${low} up`;
  return low === null ? `to ${high}` : `${low} to ${high}`;
}

/** What exists: the metrics, and either the presets or, `inDetail`, the metrics' options. */
export function metricsOutput(metrics: readonly Metric[], inDetail: boolean): Output {
  const rows = metrics.map(describe);
  const options = {
    columns: texts('option', 'default', 'description'),
    rows: () =>
      rows.flatMap(({ id, options: specs }) =>
        specs.map((spec) => [
          `${id}.${spec.name}`,
          JSON.stringify(spec.default),
          `${spec.description} (${spec.expects})`,
        ]),
      ),
  };
  const presets = {
    columns: texts('preset', 'description'),
    rows: () => PRESETS.map(({ name, description, metrics: ids }) => [name, `${description} ${ids.join(', ')}`]),
  };
  return {
    json: { schema: 1, metrics: rows, presets: PRESETS },
    tables: [
      {
        columns: texts('metric', 'range', 'better', 'description'),
        rows: () =>
          rows.map(({ id, range, direction, description, requires }) => [
            id,
            showRange(range),
            direction,
            [description, ...requires.map((need) => `(needs a ${need})`)].join(' '),
          ]),
      },
      inDetail ? options : presets,
    ],
    footer: inDetail
      ? ['Set an option with --set metric.option=value.']
      : [
          'rating.NAME, meta.NAME and lexicon.NAME score your own ratings, numbers and lexicons.',
          'judge.NAME needs --judge-url and --judge-model, and --rubric NAME=FILE adds a question of your own.',
          '"dialeval metrics ID" shows a metric\'s options.',
        ],
  };
}

import { InputError } from '../errors.js';
import { isCustom } from '../metrics/custom.js';
import type { Metric } from '../metrics/metric.js';
import { defaultsOf, type OptionValue, type OptionValues } from '../metrics/options.js';
import { findPreset } from '../metrics/presets.js';
import { findMetric, METRICS } from '../metrics/registry.js';
import { suggest } from '../suggest.js';
import type { ScoredMetric } from './run.js';

/** Which metrics are asked for. */
export interface MetricChoice {
  /** Ids, in place of a preset's. */
  readonly metrics?: readonly string[];
  readonly preset?: string;
  /** Ids in place of a preset's, such as a baseline's, which are skipped where the input cannot support them. */
  readonly implied?: readonly string[];
  /** Options, as `metric.option=value`. */
  readonly set?: readonly string[];
  /** The options that `--match` and `--classifier` set. They hold for whichever of those metrics are scored. */
  readonly definitions?: readonly Setting[];
  /** The metrics of the user's plugins and rubrics. */
  readonly plugins?: readonly Metric[];
  /** Ids that flags such as `--plugin` and `--lexicon` define, which are scored unless `metrics` is given. */
  readonly fromFlags?: readonly string[];
  /** Ids that the command needs, whichever the user chose. */
  readonly required?: readonly string[];
  /** Leaves out the chosen metrics for which this is false. */
  readonly only?: (metric: Metric) => boolean;
}

/** A metric to compute, with all its options. */
export interface Selected {
  readonly metric: Metric;
  readonly options: OptionValues;
  /** Input that cannot support it is an error if it was asked for by name, and otherwise a note. */
  readonly askedBy: 'name' | 'preset' | 'implication';
}

export interface Setting {
  /** The family that shares the option, or the metric's id if it has none. */
  target: string;
  name: string;
  value: OptionValue;
}

const targetOf = ({ family, id }: Metric): string => family ?? id;

/**
 * What `--metrics`, `--preset` and `--set` ask for. The metrics of a saved run take the place of the default preset,
 * and their options that of the default options.
 */
export function selectMetrics(choice: MetricChoice, saved?: readonly ScoredMetric[]): Selected[] {
  const preset = choice.preset === undefined ? undefined : findPreset(choice.preset);
  if (choice.metrics?.length === 0) throw new InputError('--metrics names no metric ("dialeval metrics" lists them)');
  const implied = choice.metrics
    ? []
    : (choice.implied ?? preset?.metrics ?? saved?.map(({ id }) => id) ?? findPreset('default').metrics);
  const byName = new Set([...(choice.metrics ?? choice.fromFlags ?? []), ...(choice.required ?? [])]);
  const custom = [...(choice.plugins ?? []), ...(saved ?? []).map(({ metric }) => metric).filter(isCustom)];
  const metrics = [...new Set([...implied, ...byName])].map((id) => findMetric(id, custom));

  const own = (choice.set ?? []).map((text) => parseSetting(text, custom));
  const idle = own.find(({ target }) => !metrics.some((metric) => targetOf(metric) === target));
  if (idle) {
    throw new InputError(
      `--set ${idle.target}.${idle.name} is for a metric that is not scored here (add it to --metrics)`,
    );
  }
  const settings = [
    ...(preset?.set ?? []).map((text) => parseSetting(text, [])),
    ...(choice.definitions ?? []),
    ...own,
  ];
  return metrics.filter(choice.only ?? (() => true)).map((metric) => {
    const values = defaultsOf(metric.options);
    Object.assign(values, saved?.find((scored) => targetOf(scored.metric) === targetOf(metric))?.options);
    for (const { target, name, value } of settings) if (target === targetOf(metric)) values[name] = value;
    return {
      metric,
      options: values,
      askedBy: byName.has(metric.id) ? 'name' : choice.implied ? 'implication' : 'preset',
    };
  });
}

function parseSetting(text: string, custom: readonly Metric[]): Setting {
  const parts = /^([^=]+)\.([^.=]+)=(.*)$/s.exec(text);
  if (!parts)
    throw new InputError(`--set ${text} is not of the form metric.option=value (try --set bertscore.idf=true)`);
  const [id, name, given] = parts.slice(1).map((part) => part.trim());
  const metric = METRICS.find(({ family }) => family === id) ?? findMetric(id, custom);
  if (!Object.hasOwn(metric.options, name)) {
    const names = Object.keys(metric.options);
    throw new InputError(
      `${id} has no option "${name}" (${suggest(name, names, `it has ${names.join(', ') || 'none'}`)})`,
    );
  }
  const value = metric.options[name].parse(given);
  if (value === undefined) throw new InputError(`--set ${text}: ${name} must be ${metric.options[name].expects}`);
  return { target: targetOf(metric), name, value };
}

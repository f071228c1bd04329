import { InputError } from '../errors.js';
import type { Metric } from '../metrics/metric.js';
import { defaultsOf, type OptionValue, type OptionValues } from '../metrics/options.js';
import { findPreset } from '../metrics/presets.js';
import { findMetric, METRICS } from '../metrics/registry.js';
import { suggest } from '../suggest.js';
import type { RunOptions } from './options.js';
import type { ScoredMetric } from './run.js';

/** A metric to compute, with all its options. */
export interface Selected {
  readonly metric: Metric;
  readonly options: OptionValues;
  /** Asked for by name, so input that cannot support it is an error and not a note. */
  readonly byName: boolean;
}

interface Setting {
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
export function selectMetrics(options: RunOptions, saved?: readonly ScoredMetric[]): Selected[] {
  const preset = options.preset === undefined ? undefined : findPreset(options.preset);
  const named = [options.metrics ?? []].flat().flatMap((ids) =>
    ids
      .split(',')
      .map((id) => id.trim())
      .filter(Boolean),
  );
  if (options.metrics !== undefined && named.length === 0) {
    throw new InputError('--metrics names no metric ("dialeval metrics" lists them)');
  }
  const implied =
    named.length > 0 ? [] : (preset?.metrics ?? saved?.map(({ id }) => id) ?? findPreset('default').metrics);
  const lexicons =
    named.length > 0 ? [] : [options.lexicon ?? []].flat().map((pair) => `lexicon.${pair.split('=')[0]}`);
  const byName = new Set([...named, ...lexicons, ...(options.alsoMetrics ?? [])]);
  const metrics = [...new Set([...implied, ...byName])].map(findMetric);

  const own = settingTexts(options.set).map(parseSetting);
  const idle = own.find(({ target }) => !metrics.some((metric) => targetOf(metric) === target));
  if (idle) {
    throw new InputError(
      `--set ${idle.target}.${idle.name} is for a metric that is not scored here (add it to --metrics)`,
    );
  }
  const settings = [...(preset?.set ?? []).map(parseSetting), ...own];
  return metrics.map((metric) => {
    const values = defaultsOf(metric.options);
    Object.assign(values, saved?.find((scored) => targetOf(scored.metric) === targetOf(metric))?.options);
    for (const { target, name, value } of settings) if (target === targetOf(metric)) values[name] = value;
    return { metric, options: values, byName: byName.has(metric.id) };
  });
}

/** The forms that `set` takes, all as `metric.option=value`. */
export function settingTexts(set: RunOptions['set']): readonly string[] {
  if (set === undefined || typeof set === 'string') return [set ?? []].flat();
  return Array.isArray(set) ? (set as string[]) : Object.entries(set).map(([key, value]) => `${key}=${value}`);
}

function parseSetting(text: string): Setting {
  const parts = /^([^=]+)\.([^.=]+)=(.*)$/s.exec(text);
  if (!parts)
    throw new InputError(`--set ${text} is not of the form metric.option=value (try --set bertscore.idf=true)`);
  const [id, name, given] = parts.slice(1).map((part) => part.trim());
  const metric = METRICS.find(({ family }) => family === id) ?? findMetric(id);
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

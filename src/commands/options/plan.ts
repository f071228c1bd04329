/** Sorts a command's settings into the few values that each layer needs. */
import { InputError } from '../../errors.js';
import type { Resources } from '../../metrics/metric.js';
import type { ReadOptions } from '../../readers/options.js';
import type { RunPlan } from '../../scoring/plan.js';
import type { MetricChoice, Setting } from '../../scoring/selection.js';
import { parseShard } from '../../scoring/subset.js';
import { judgeOf, loadRubrics } from './judge.js';
import { loadPlugins } from './plugins.js';
import type { Settings } from './settings.js';
import { flagOf } from './tables.js';
import type { InputOptions, MetricOptions, RunOptions } from './types.js';

export const seedOf = ({ seed = 0 }: { seed?: number }): number => seed;

export function readingOf(settings: Settings<InputOptions>): ReadOptions {
  const { inputFormat, encoding, map, ratingColumns, dialogRatingColumns, agentSpeaker } = settings;
  const { references, contexts, ratings, rows, raw, skipInvalid } = settings;
  return {
    inputFormat,
    encoding,
    map,
    ratingColumns,
    dialogRatingColumns,
    agentSpeaker,
    references,
    contexts,
    ratings,
    rows,
    raw,
    skipInvalid,
  };
}

export function resourcesOf({
  signals,
  predictor,
  emotionLexicon,
  functionWords,
  lexicon,
}: Settings<MetricOptions>): Resources {
  return { signals, predictor, emotionLexicon, functionWords, lexicon };
}

export async function choiceOf({
  metrics,
  preset,
  set,
  plugin,
  rubric,
  lexicon = [],
  match = [],
  classifier = [],
}: Settings<MetricOptions>): Promise<MetricChoice> {
  const definitions = [
    ...match.map((pair) => definitionOf('match', 'pattern', pair)),
    ...classifier.map((pair) => definitionOf('classifier', 'model', pair)),
  ];
  const plugins = [...(await loadPlugins(plugin)), ...(await loadRubrics(rubric))];
  return {
    metrics: metrics?.flatMap((ids) => ids.split(',').map((id) => id.trim())).filter(Boolean),
    preset,
    set,
    definitions,
    plugins,
    fromFlags: [
      ...lexicon.map((pair) => `lexicon.${pair.split('=')[0]}`),
      ...definitions.map(({ target }) => target),
      ...plugins.map(({ id }) => id),
    ],
  };
}

/** Reads `--FLAG NAME=VALUE` as the setting of one option of the metric `FLAG.NAME`. */
function definitionOf(flag: string, option: string, pair: string): Setting {
  const [, name, value] = /^\s*([\p{L}\p{N}_-]+)\s*=(.+)$/su.exec(pair) ?? [];
  if (name) return { target: `${flag}.${name}`, name: option, value };
  throw new InputError(
    `--${flag} takes a name, "=" and a ${option}, not "${pair}" (a name has letters, digits, _ and -)`,
  );
}

/** `required` names the metrics that the command needs, whichever the user chose. */
export async function planOf(
  settings: Settings<RunOptions & { shard?: string; systems?: readonly string[] }>,
  required: readonly string[] = [],
): Promise<RunPlan> {
  const { device = 'auto', precision, offline = false, threads, sample, shard } = settings;
  const resources = resourcesOf(settings);
  const given = Object.entries({ ...resources, precision }).filter(([, value]) => value !== undefined);
  return {
    reading: readingOf(settings),
    choice: { ...(await choiceOf(settings)), required },
    subset: {
      systems: settings.systems,
      sample: sample === undefined ? undefined : { dialogs: sample, seed: seedOf(settings) },
      shard: shard === undefined ? undefined : parseShard(shard),
    },
    scoring: {
      resources,
      models: { device, precision: precision ?? 'fp32', offline, threads, judge: judgeOf(settings) },
      useCache: !settings.noCache,
      resourceFlags: given.map(([name]) => flagOf(name)),
    },
    ignoreSignatures: settings.ignoreSignatures ?? false,
  };
}

/** Sorts a command's settings into the few values that each layer needs. */
import { InputError } from '../../errors.js';
import { defaultsOf, flagOf, pick } from '../../option.js';
import { READ_OPTIONS } from '../../readers/options.js';
import type { RunPlan } from '../../scoring/plan.js';
import type { MetricChoice, Setting } from '../../scoring/selection.js';
import { parseShard } from '../../scoring/subset.js';
import { judgeOf, loadRubrics } from './judge.js';
import { loadPlugins } from './plugins.js';
import type { Merged, Settings } from './settings.js';
import { OPTIONS, RESOURCES } from './tables.js';

export async function choiceOf(settings: Settings<'models'>): Promise<MetricChoice> {
  const { metrics, preset, set, plugin, rubric, lexicon = [], match = [], classifier = [] } = settings;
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
  own: Partial<Settings<'score'>> & Merged,
  required: readonly string[] = [],
): Promise<RunPlan> {
  // A command such as `rerank` has only some of the options that scoring reads.
  const settings = { ...defaultsOf(OPTIONS.score), ...own };
  const { device, precision, offline = false, threads, sample, seed, shard } = settings;
  if (settings.dropRaters && !settings.ratings)
    throw new InputError('--drop-raters needs --ratings FILE, since only such a file names its raters');
  const resources = pick(RESOURCES, settings);
  const given = Object.entries({ ...resources, precision }).filter(([, value]) => value !== undefined);
  return {
    reading: pick(READ_OPTIONS, settings),
    choice: { ...(await choiceOf(settings)), required },
    subset: {
      systems: settings.systems,
      sample: sample === undefined ? undefined : { dialogs: sample, seed },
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

import { EnvironmentError } from '../errors.js';
import type { Resources } from '../metrics/metric.js';
import { defaultsOf } from '../metrics/options.js';
import { PRESETS } from '../metrics/presets.js';
import { METRICS } from '../metrics/registry.js';
import { repositoryOf } from '../models/hub/pins.js';
import {
  type CheckedModels,
  checkModels,
  describeModels,
  downloadModels,
  type ModelList,
} from '../models/inventory.js';
import { type MetricChoice, selectMetrics } from '../scoring/selection.js';
import { choiceOf } from './options/plan.js';
import type { Options, Settings } from './options/settings.js';
import { startCommand } from './start.js';

export function listModels(): ModelList {
  return describeModels(
    PRESETS.flatMap(({ name }) => modelsNeeded({ preset: name }, {})),
    usersOf,
  );
}

/** Downloads the models that are named and those that the chosen metrics need; by default, the default preset's. */
export async function fetchModels(names: readonly string[], options: Options<'models'> = {}): Promise<CheckedModels> {
  const { settings, observer } = await startCommand('models', options);
  return downloadModels((await chosenModels(names, settings)) ?? modelsNeeded({}, {}), observer);
}

/** Checks the same models with no network; by default, all that are downloaded. */
export async function verifyModels(names: readonly string[], options: Options<'models'> = {}): Promise<CheckedModels> {
  const { settings, observer } = await startCommand('models', options);
  return checkModels((await chosenModels(names, settings)) ?? downloadedModels(), observer);
}

/** Gives `undefined` if nothing was chosen. */
async function chosenModels(
  names: readonly string[],
  settings: Settings<'models'>,
): Promise<readonly string[] | undefined> {
  const { preset, metrics, set, predictor } = settings;
  if ((preset ?? metrics ?? set ?? predictor) === undefined) return names.length > 0 ? names : undefined;
  return [...names, ...modelsNeeded(await choiceOf(settings), settings)];
}

/** The models that some metrics need, under the resources that they are given. */
function modelsNeeded(choice: MetricChoice, resources: Resources): string[] {
  return selectMetrics(choice).flatMap(({ metric, options }) => metric.models?.needed(options, resources) ?? []);
}

/** The metrics that run a model by default, or are known to work with it. */
function usersOf(repository: string): string[] {
  const users = METRICS.flatMap(({ models, options }) => {
    if (!models) return [];
    const names = [...models.needed(defaultsOf(options), {}), ...(models.alternatives ?? [])];
    return names.map(repositoryOf).includes(repository) ? [models.usedBy] : [];
  });
  return [...new Set(users)];
}

function downloadedModels(): string[] {
  const { rows, folder } = listModels();
  const names = rows.flatMap(({ model, status }) => (status === 'downloaded' ? [model] : []));
  if (names.length > 0) return names;
  throw new EnvironmentError(`${folder} holds none of dialeval's models: run "dialeval models fetch"`);
}

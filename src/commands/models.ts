import { type CheckedModels, checkModels, downloadModels, modelsNeeded } from '../scoring/models.js';
import { choiceOf, resourcesOf } from './options/plan.js';
import type { Settings } from './options/settings.js';
import { OPTION_TABLES } from './options/tables.js';
import type { CallOptions, MetricOptions } from './options/types.js';
import { startCommand } from './start.js';

export interface ModelsOptions extends CallOptions, MetricOptions {}

/** Downloads the models that are named and those that the chosen metrics need; by default, the default preset's. */
export async function fetchModels(names: readonly string[], options: ModelsOptions = {}): Promise<CheckedModels> {
  const { settings, observer } = await startCommand(OPTION_TABLES.models, options);
  return downloadModels((await chosenModels(names, settings)) ?? modelsNeeded({}, {}), observer);
}

/** Checks the same models with no network; by default, all that are downloaded. */
export async function verifyModels(names: readonly string[], options: ModelsOptions = {}): Promise<CheckedModels> {
  const { settings, observer } = await startCommand(OPTION_TABLES.models, options);
  return checkModels(await chosenModels(names, settings), observer);
}

/** Gives `undefined` if nothing was chosen. */
async function chosenModels(
  names: readonly string[],
  settings: Settings<MetricOptions>,
): Promise<readonly string[] | undefined> {
  const { preset, metrics, set, predictor } = settings;
  if ((preset ?? metrics ?? set ?? predictor) === undefined) return names.length > 0 ? names : undefined;
  return [...names, ...modelsNeeded(await choiceOf(settings), resourcesOf(settings))];
}

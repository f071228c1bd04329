import { existsSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { EnvironmentError } from '../errors.js';
import type { Environment } from '../metrics/metric.js';
import { checkpointsOf, digestOfPin, resolveCheckpoint, type Checkpoint } from '../models/checkpoint.js';
import { cachedPinnedFile, cachedSnapshot } from '../models/hub/layout.js';
import { PINS, shortName, type Pin } from '../models/hub/pins.js';
import { hubCacheFolder } from '../models/hub/settings.js';
import { hasChecksum } from '../models/model-file.js';
import type { Runtime } from '../models/signal.js';
import { UNOBSERVED, type Observer } from '../observer.js';
import { packagePath } from '../package.js';
import type { RunOptions } from './options.js';
import { selectMetrics } from './selection.js';

export type ModelChoice = Pick<RunOptions, 'preset' | 'metrics' | 'set' | 'predictor'>;

interface ListedModel {
  model: string;
  /** `null` where the model is not pinned. */
  digest: string | null;
  bytes: number | null;
  status: 'downloaded' | 'not downloaded' | 'shipped';
  terms: string;
  used_by: readonly string[];
  note?: string;
}

export interface ModelList {
  schema: 1;
  folder: string;
  rows: ListedModel[];
}

interface CheckedModel {
  model: string;
  digest: string;
  bytes: number;
  /** A folder's files have no checksums, so they can only be found `readable`. */
  status: 'verified' | 'readable' | 'unusable';
  problems: string[];
}

export interface CheckedModels {
  schema: 1;
  rows: CheckedModel[];
}

/** The metrics that use a model unless they are told otherwise. Others are choices for `bertscore.model`. */
const USES: Partial<Record<string, string[]>> = {
  'roberta-base': ['bertscore', 'predictors', 'quality'],
  'all-MiniLM-L6-v2': ['am'],
  distilgpt2: ['fm'],
  'BLEURT-20': ['bleurt'],
};

/** What `--preset styemp-paper` takes from the Hub. */
const UNPINNED = ['microsoft/deberta-large-mnli', 'lucadiliello/BLEURT-20'];

/** By the start of their files' names in `weights/`. */
const SHIPPED = [
  {
    model: 'predictors',
    terms: 'non-commercial',
    note: 'trained on non-commercial data (docs/predictors-model-card.md). "--preset permissive" goes without them.',
  },
  { model: 'quality', terms: 'non-commercial', note: 'trained on non-commercial data (docs/quality-model-card.md).' },
];

export function listModels(): ModelList {
  const hosted = [...PINS.map(describePinned), ...UNPINNED.map(describeUnpinned)].map((row) => ({
    ...row,
    used_by: USES[row.model] ?? ['bertscore'],
  }));
  const folder = packagePath('weights');
  const shipped = SHIPPED.map((weights): ListedModel => {
    const files = readdirSync(folder).filter((name) => name.startsWith(weights.model));
    const bytes = files.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
    return { ...weights, digest: null, bytes, status: 'shipped', used_by: [weights.model] };
  });
  return { schema: 1, folder: hubCacheFolder(), rows: [...hosted, ...shipped] };
}

function describePinned(pin: Pin): Omit<ListedModel, 'used_by'> {
  return {
    model: shortName(pin.repository),
    digest: digestOfPin(pin),
    bytes: Object.values(pin.files).reduce((sum, { size }) => sum + size, 0),
    status: Object.keys(pin.files).every((name) => cachedPinnedFile(pin, name)) ? 'downloaded' : 'not downloaded',
    terms: pin.license,
  };
}

function describeUnpinned(repository: string): Omit<ListedModel, 'used_by'> {
  const snapshot = cachedSnapshot(repository, 'main');
  const paths = snapshot ? ['model.safetensors', 'pytorch_model.bin'].map((name) => join(snapshot, name)) : [];
  const weights = paths.find((path) => existsSync(path));
  return {
    model: shortName(repository),
    digest: null,
    bytes: weights ? statSync(weights).size : null,
    status: weights ? 'downloaded' : 'not downloaded',
    terms: 'see its Hub page',
  };
}

/** Downloads all that the models need to run offline, and downloads again any file that is damaged. */
export async function fetchModels(
  names: readonly string[],
  choice: ModelChoice,
  observer: Observer = UNOBSERVED,
): Promise<CheckedModels> {
  const rows: CheckedModel[] = [];
  for (const checkpoint of await choose(names, choice, runtimeOf(false, observer))) {
    for (const file of checkpoint.files.values()) {
      const path = await file.path();
      if (!file.checksum || hasChecksum(path, file.checksum)) continue;
      observer.note(`${path} was damaged, and is downloaded again.`);
      rmSync(realpathSync(path));
      await file.path();
    }
    const row = await check(checkpoint, () => true);
    if (row.problems.length > 0) throw new EnvironmentError(row.problems[0]);
    rows.push(row);
  }
  if (rows.length === 0) observer.note('These metrics need no model.');
  return { schema: 1, rows };
}

/** Checks models with no network. With none chosen, it checks those that the list shows as downloaded. */
export async function verifyModels(
  names: readonly string[],
  choice: ModelChoice,
  observer: Observer = UNOBSERVED,
): Promise<CheckedModels> {
  if (names.length === 0 && !choosesMetrics(choice)) {
    names = listModels().rows.flatMap(({ model, status }) => (status === 'downloaded' ? [model] : []));
    if (names.length === 0) {
      throw new EnvironmentError(`${hubCacheFolder()} holds none of dialeval's models: run "dialeval models fetch"`);
    }
  }
  const rows: CheckedModel[] = [];
  for (const checkpoint of await choose(names, choice, runtimeOf(true, observer))) {
    rows.push(await check(checkpoint, hasChecksum));
  }
  return { schema: 1, rows };
}

function choosesMetrics({ preset, metrics, set, predictor }: ModelChoice): boolean {
  return [preset, metrics, set, predictor].some((option) => option !== undefined);
}

function runtimeOf(offline: boolean, observer: Observer): Runtime {
  return { device: 'cpu', precision: 'fp32', threads: undefined, offline, observer };
}

/** The models that are named, and those that the chosen metrics ask for as they get ready. */
async function choose(names: readonly string[], choice: ModelChoice, runtime: Runtime): Promise<Checkpoint[]> {
  for (const name of names) await resolveCheckpoint(name, runtime);
  if (names.length === 0 || choosesMetrics(choice)) {
    const environment: Environment = { resources: choice, runtime, allTurns: [], shared: (_, make) => make() };
    for (const { metric, options } of selectMetrics(choice)) await metric.prepare(options, environment);
  }
  return checkpointsOf(runtime);
}

async function check(checkpoint: Checkpoint, isIntact: typeof hasChecksum): Promise<CheckedModel> {
  const { name, digest, files } = checkpoint;
  const problems: string[] = [];
  let bytes = 0;
  try {
    for (const file of files.values()) {
      const path = await file.path();
      bytes += statSync(path).size;
      if (file.checksum && !isIntact(path, file.checksum)) {
        problems.push(`${path} does not match its checksum: run "dialeval models fetch ${name}"`);
      }
    }
    if (problems.length === 0 && checkpoint.format !== 'onnx') await checkpoint.tensors();
  } catch (error) {
    if (!(error instanceof EnvironmentError)) throw error;
    problems.push(error.message);
  }
  const sound = [...files.values()].every(({ checksum }) => checksum) ? 'verified' : 'readable';
  return { model: name, digest, bytes, status: problems.length > 0 ? 'unusable' : sound, problems };
}

import { existsSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { EnvironmentError } from '../errors.js';
import { type Checkpoint, digestOfPin, resolveCheckpoint } from './checkpoint.js';
import { cachedPinnedFile, cachedSnapshot } from './hub/layout.js';
import { type Pin, pinOf, PINS, repositoryOf, shortName } from './hub/pins.js';
import type { HubAccess } from './hub/repository.js';
import { hubCacheFolder } from './hub/settings.js';
import { hasChecksum } from './model-file.js';
import type { Observer } from '../observer.js';
import { packagePath } from '../package.js';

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

/** By the start of their files' names in `weights/`. */
const SHIPPED = [
  {
    model: 'predictors',
    terms: 'non-commercial',
    note: 'trained on non-commercial data (docs/predictors-model-card.md). "--preset permissive" goes without them.',
  },
  { model: 'quality', terms: 'non-commercial', note: 'trained on non-commercial data (docs/quality-model-card.md).' },
  { model: 'sentences', terms: 'commercial use allowed', used_by: ['chatbot'] },
  { model: 'off-topic', terms: 'commercial use allowed', used_by: ['off_topic'] },
];

/** The pinned and the shipped models, and any others of `names`. */
export function describeModels(names: readonly string[], usersOf: (repository: string) => string[]): ModelList {
  const unpinned = [...new Set(names.map(repositoryOf))].filter((name) => !pinOf(name));
  const hosted = [...PINS.map(describePinned), ...unpinned.map(describeUnpinned)].map((row) => ({
    ...row,
    used_by: usersOf(repositoryOf(row.model)),
  }));
  const folder = packagePath('weights');
  const shipped = SHIPPED.map((weights): ListedModel => {
    const files = readdirSync(folder).filter((name) => name.startsWith(weights.model));
    const bytes = files.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
    return { used_by: [weights.model], ...weights, digest: null, bytes, status: 'shipped' };
  });
  return { schema: 1, folder: hubCacheFolder(), rows: [...hosted, ...shipped] };
}

/** A pin holds its model's config, so a run never downloads that file and is whole without it. */
function isSpare(pin: Pin | undefined, file: string): boolean {
  return pin !== undefined && file === 'config.json' && !cachedPinnedFile(pin, file);
}

function describePinned(pin: Pin): Omit<ListedModel, 'used_by'> {
  return {
    model: shortName(pin.repository),
    digest: digestOfPin(pin),
    bytes: Object.values(pin.files).reduce((sum, { size }) => sum + size, 0),
    status: Object.keys(pin.files).every((name) => isSpare(pin, name) || cachedPinnedFile(pin, name))
      ? 'downloaded'
      : 'not downloaded',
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
export async function downloadModels(names: readonly string[], observer: Observer): Promise<CheckedModels> {
  const rows: CheckedModel[] = [];
  for (const checkpoint of await checkpointsOf(names, { offline: false, observer })) {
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

/** Checks models with no network. */
export async function checkModels(names: readonly string[], observer: Observer): Promise<CheckedModels> {
  const rows: CheckedModel[] = [];
  for (const checkpoint of await checkpointsOf(names, { offline: true, observer })) {
    rows.push(await check(checkpoint, hasChecksum));
  }
  return { schema: 1, rows };
}

async function checkpointsOf(names: readonly string[], access: HubAccess): Promise<Set<Checkpoint>> {
  const checkpoints = new Set<Checkpoint>();
  for (const name of names) checkpoints.add(await resolveCheckpoint(name, access));
  return checkpoints;
}

async function check(checkpoint: Checkpoint, isIntact: typeof hasChecksum): Promise<CheckedModel> {
  const { name, digest, files } = checkpoint;
  const problems: string[] = [];
  let bytes = 0;
  try {
    for (const [fileName, file] of files) {
      if (isSpare(pinOf(name), fileName)) continue;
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

import { EnvironmentError } from '../../errors.js';
import { filesOfFolder, sha256Of, type FindFile, type ModelFile } from '../model-file.js';
import type { Runtime } from '../signal.js';
import { cachedPinnedFile, cachedSnapshot } from './layout.js';
import { shortName, type Pin } from './pins.js';
import type { RemoteFile } from './requests.js';
import { hubCacheFolder, hubEndpoint, isHubOffline } from './settings.js';

export type HubAccess = Pick<Runtime, 'offline' | 'observer'>;

export interface RepositoryFiles {
  readonly find: FindFile;
  /** Words a lack such as "no config.json" for the user. */
  readonly describeLack: (problem: string) => string;
}

// The network code is imported only when the cache does not do.

/** A pinned model's files. One that is in the cache costs no request. */
export function pinnedFiles(pin: Pin, access: HubAccess): Map<string, ModelFile> {
  const fetchPinned = async (name: string): Promise<string> => {
    const { repository } = pin;
    if (isOffline(access)) throw new EnvironmentError(notCached(repository, `no whole ${name}`));
    const { describeFile } = await import('./requests.js');
    for (const revision of [pin.commit, 'main']) {
      const remote = await describeFile(repository, revision, name);
      if (remote?.etag === pin.files[name].etag || remote?.etag === pin.files[name].sha256) {
        return fetchFile(remote, access);
      }
    }
    throw new EnvironmentError(
      `${hubEndpoint()} does not have the pinned ${name} of ${repository}: check HF_ENDPOINT, or name the model as ` +
        `${repository}@main to take what is there, under another signature`,
    );
  };
  return new Map(
    Object.entries(pin.files).map(([name, { sha256 }]) => [
      name,
      { checksum: sha256, sha256: () => sha256, path: async () => cachedPinnedFile(pin, name) ?? fetchPinned(name) },
    ]),
  );
}

/** The files of one commit on the Hub or, when the Hub is out of reach, of the commit that was last seen. */
export async function filesOfRepository(
  repository: string,
  revision: string,
  access: HubAccess,
): Promise<RepositoryFiles> {
  const snapshot = cachedSnapshot(repository, revision);
  const asked = revision === 'main' ? repository : `${repository}@${revision}`;
  const cached: RepositoryFiles = {
    find: snapshot ? filesOfFolder(snapshot) : () => Promise.resolve(undefined),
    describeLack: (problem) => notCached(asked, problem),
  };
  if (isOffline(access)) return cached;

  const { describeFile } = await import('./requests.js');
  let config: RemoteFile | undefined;
  try {
    config = await describeFile(repository, revision, 'config.json');
  } catch (error) {
    if (!snapshot || !(error instanceof EnvironmentError)) throw error;
    access.observer.note(`Using the cached copy of ${repository}, because ${error.message}.`);
    return cached;
  }
  if (!config) {
    throw new EnvironmentError(`${asked} is neither a folder nor a model on ${hubEndpoint()}: check its spelling`);
  }
  const { commit } = config;
  return {
    describeLack: (problem) => `${asked} has ${problem}`,
    async find(name) {
      const remote = name === config.name ? config : await describeFile(repository, commit, name);
      if (!remote) return undefined;
      const path = (): Promise<string> => fetchFile(remote, access);
      const isWeights = /\.(safetensors|bin|onnx|onnx_data)$/.test(name);
      return {
        checksum: remote.etag,
        path,
        sha256: async () => (isWeights && remote.etag.length === 64 ? remote.etag : sha256Of(await path())),
      };
    },
  };
}

async function fetchFile(remote: RemoteFile, { observer }: HubAccess): Promise<string> {
  return (await import('./download.js')).download(remote, observer);
}

function isOffline(access: HubAccess): boolean {
  return access.offline || isHubOffline();
}

function notCached(model: string, problem: string): string {
  return (
    `${hubCacheFolder()} has ${problem} of ${model}, and the Hub is not being used (--offline or HF_HUB_OFFLINE, ` +
    `or it is out of reach): run "dialeval models fetch ${shortName(model)}" with a network, or name a folder`
  );
}

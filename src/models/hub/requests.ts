import { codeOf, EnvironmentError, messageOf } from '../../errors.js';
import * as http from '../../http/client.js';
import { COMMIT } from './layout.js';
import { hubEndpoint, hubToken } from './settings.js';

/** A file as the Hub describes it. */
export interface RemoteFile {
  readonly repository: string;
  readonly revision: string;
  readonly name: string;
  readonly commit: string;
  /** The SHA-256 of a large file, or the git blob hash of a small one. */
  readonly etag: string;
  readonly size: number;
}

const LONGEST_WAIT_MS = 330_000;
const MOST_REDIRECTS = 10;

export function fileUrl({ repository, name }: Pick<RemoteFile, 'repository' | 'name'>, revision: string): URL {
  return new URL(`${hubEndpoint()}/${repository}/resolve/${encodeURIComponent(revision)}/${name}`);
}

/** Asks for a file's commit, checksum and size. Gives `undefined` if there is no such file. */
export function describeFile(repository: string, revision: string, name: string): Promise<RemoteFile | undefined> {
  const url = fileUrl({ repository, name }, revision);
  return askHub(url, async (client) => {
    const response = await send(client, 'HEAD', url, {});
    await response.body.dump();
    if (response.statusCode === 404) return undefined;
    if (response.statusCode >= 400) throw refusal(response, repository);
    const commit = http.headerOf(response, 'x-repo-commit');
    const etag = (http.headerOf(response, 'x-linked-etag') || http.headerOf(response, 'etag')).replace(/^W\/|"/g, '');
    const size = http.headerOf(response, 'x-linked-size') || http.headerOf(response, 'content-length');
    if (!COMMIT.test(commit) || !/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(etag) || !/^\d+$/.test(size)) {
      throw new EnvironmentError(
        `${url.origin} gave no commit, checksum and size for ${name} of ${repository}: check HF_ENDPOINT and any proxy`,
      );
    }
    return { repository, revision, name, commit, etag, size: Number(size) };
  });
}

/** Runs an exchange with the Hub again after failures that may pass, and words the last failure for the user. */
export async function askHub<Result>(
  url: URL,
  exchange: (client: http.HttpClient) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  let client: http.HttpClient | undefined;
  try {
    const opened = (client = new http.HttpClient({ silenceMs: 30_000 }));
    return await http.withRetries(() => exchange(opened), signal);
  } catch (error) {
    const isOfDisk = error instanceof Error && ('path' in error || /^E(NOSPC|DQUOT|FBIG)$/.test(codeOf(error) ?? ''));
    if (error instanceof EnvironmentError || isOfDisk) throw error;
    throw new EnvironmentError(
      `${url.origin}${url.pathname} could not be fetched (${messageOf(error) || codeOf(error)}): check the network, ` +
        'HTTPS_PROXY and HF_ENDPOINT',
    );
  } finally {
    await client?.close();
  }
}

/**
 * Follows redirects by hand. The token goes to the Hub alone, and a HEAD stops where the Hub hands a large file over
 * to its CDN, whose answer would lack the checksum and the commit.
 */
export async function send(
  client: http.HttpClient,
  method: 'HEAD' | 'GET',
  first: URL,
  headers: Record<string, string>,
): Promise<http.Response> {
  let token = hubToken();
  for (let url = first, redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const key = url.origin === first.origin ? token : undefined;
    const response = await client.send(url, { method, key, headers: { 'accept-encoding': 'identity', ...headers } });
    if (response.statusCode === 401 && key) {
      // The Hub refuses a token that has expired, even for a model that needs none.
      token = undefined;
      await response.body.dump();
      continue;
    }
    const location = http.headerOf(response, 'location');
    if (Math.floor(response.statusCode / 100) !== 3 || !location) return response;
    url = new URL(location, url);
    const isHandedOver =
      http.headerOf(response, 'x-linked-size') ||
      (url.origin !== first.origin && http.headerOf(response, 'x-repo-commit'));
    if (method === 'HEAD' && isHandedOver) return response;
    await response.body.dump();
  }
  throw new Error('too many redirects');
}

export function refusal(response: http.Response, repository: string): Error {
  const status = response.statusCode;
  if (status === 401 || status === 403) {
    return new EnvironmentError(
      `${hubEndpoint()} refuses ${repository} (HTTP ${status}): check its spelling; for a private or gated model, ` +
        'accept its terms and set HF_TOKEN to a token that has not expired; or name a folder that holds it',
    );
  }
  if (!http.isRetryableStatus(status)) return new Error(`HTTP ${status}`);
  return new http.RetryableError(`HTTP ${status}`, { waitMs: Math.min(http.waitAskedFor(response), LONGEST_WAIT_MS) });
}

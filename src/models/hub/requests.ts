import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { codeOf, EnvironmentError, messageOf } from '../../errors.js';
import { VERSION } from '../../package.js';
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

type Response = Dispatcher.ResponseData;

/** A failure that may pass, after the wait that the server asked for. */
export class RetryableError extends Error {
  constructor(
    message: string,
    readonly waitSeconds = 0,
  ) {
    super(message);
  }
}

const RETRIES = 4;
const LONGEST_WAIT_SECONDS = 330;
const SILENCE_MS = 30_000;
const MOST_REDIRECTS = 10;
const PASSING_CODES = /^(ECONNRESET|ETIMEDOUT|EPIPE|UND_ERR_(SOCKET|HEADERS_TIMEOUT|BODY_TIMEOUT|RES_CONTENT_LENGTH))/;

export function fileUrl({ repository, name }: Pick<RemoteFile, 'repository' | 'name'>, revision: string): URL {
  return new URL(`${hubEndpoint()}/${repository}/resolve/${encodeURIComponent(revision)}/${name}`);
}

/** Asks for a file's commit, checksum and size. Gives `undefined` if there is no such file. */
export function describeFile(repository: string, revision: string, name: string): Promise<RemoteFile | undefined> {
  const url = fileUrl({ repository, name }, revision);
  return withRetries(url, async (dispatcher) => {
    const response = await send(dispatcher, 'HEAD', url, {});
    await response.body.dump();
    if (response.statusCode === 404) return undefined;
    if (response.statusCode >= 400) throw refusal(response, repository);
    const commit = header(response, 'x-repo-commit');
    const etag = (header(response, 'x-linked-etag') || header(response, 'etag')).replace(/^W\/|"/g, '');
    const size = header(response, 'x-linked-size') || header(response, 'content-length');
    if (!COMMIT.test(commit) || !/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(etag) || !/^\d+$/.test(size)) {
      throw new EnvironmentError(
        `${url.origin} gave no commit, checksum and size for ${name} of ${repository}: check HF_ENDPOINT and any proxy`,
      );
    }
    return { repository, revision, name, commit, etag, size: Number(size) };
  });
}

/** Runs an exchange with the Hub again after failures that may pass, and words the last failure for the user. */
export async function withRetries<Result>(
  url: URL,
  exchange: (dispatcher: Dispatcher) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  let dispatcher: Dispatcher | undefined;
  try {
    const agent = (dispatcher = new EnvHttpProxyAgent({ headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS }));
    return await pRetry(() => exchange(agent), {
      signal,
      retries: RETRIES,
      minTimeout: 200,
      shouldRetry: (error) => error instanceof RetryableError || PASSING_CODES.test(codeOf(error) ?? ''),
      async onFailedAttempt(error) {
        if (error instanceof RetryableError && error.retriesLeft > 0)
          await sleep(1000 * error.waitSeconds, undefined, { signal });
      },
    });
  } catch (error) {
    const isOfDisk = error instanceof Error && ('path' in error || /^E(NOSPC|DQUOT|FBIG)$/.test(codeOf(error) ?? ''));
    if (error instanceof EnvironmentError || isOfDisk) throw error;
    throw new EnvironmentError(
      `${url.origin}${url.pathname} could not be fetched (${messageOf(error) || codeOf(error)}): check the network, ` +
        'HTTPS_PROXY and HF_ENDPOINT',
    );
  } finally {
    await dispatcher?.destroy();
  }
}

/**
 * Follows redirects by hand. The token goes to the Hub alone, and a HEAD stops where the Hub hands a large file over
 * to its CDN, whose answer would lack the checksum and the commit.
 */
export async function send(
  dispatcher: Dispatcher,
  method: 'HEAD' | 'GET',
  first: URL,
  extraHeaders: Record<string, string>,
): Promise<Response> {
  let token = hubToken();
  for (let url = first, redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const headers = {
      'accept-encoding': 'identity',
      'user-agent': `dialeval/${VERSION}`,
      ...(token && url.origin === first.origin && { authorization: `Bearer ${token}` }),
      ...extraHeaders,
    };
    const response = await request(url, { dispatcher, method, headers });
    if (response.statusCode === 401 && 'authorization' in headers) {
      // The Hub refuses a token that has expired, even for a model that needs none.
      token = undefined;
      await response.body.dump();
      continue;
    }
    const location = header(response, 'location');
    if (Math.floor(response.statusCode / 100) !== 3 || !location) return response;
    url = new URL(location, url);
    const isHandedOver =
      header(response, 'x-linked-size') || (url.origin !== first.origin && header(response, 'x-repo-commit'));
    if (method === 'HEAD' && isHandedOver) return response;
    await response.body.dump();
  }
  throw new Error('too many redirects');
}

export function refusal(response: Response, repository: string): Error {
  const status = response.statusCode;
  if (status === 401 || status === 403) {
    return new EnvironmentError(
      `${hubEndpoint()} refuses ${repository} (HTTP ${status}): check its spelling; for a private or gated model, ` +
        'accept its terms and set HF_TOKEN to a token that has not expired; or name a folder that holds it',
    );
  }
  if (status !== 408 && status !== 429 && status < 500) return new Error(`HTTP ${status}`);
  const asked = /\bt=(\d+)/.exec(header(response, 'ratelimit'))?.[1] ?? header(response, 'retry-after');
  const wait = status === 429 || status === 503 ? Number(asked) || 0 : 0;
  return new RetryableError(`HTTP ${status}`, Math.min(wait, LONGEST_WAIT_SECONDS));
}

function header({ headers }: Response, name: string): string {
  return [headers[name] ?? ''].flat()[0];
}

/** The one way to the network, with its proxies, deadlines and retries. It takes a while to load, so import it late. */
import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { codeOf } from '../errors.js';
import { VERSION } from '../package.js';

export type Response = Dispatcher.ResponseData;

interface Request {
  readonly method: 'HEAD' | 'GET' | 'POST';
  readonly headers: Record<string, string>;
  /** A bearer token. */
  readonly key?: string;
  readonly body?: string;
  readonly signal?: AbortSignal;
}

export const TRIES = 5;
const BACKOFF = { minTimeout: 300, maxTimeout: 8000, randomize: true };
const DROPPED = /^(ECONNRESET|ETIMEDOUT|EPIPE|UND_ERR_(SOCKET|HEADERS_TIMEOUT|BODY_TIMEOUT|RES_CONTENT_LENGTH))/;

/** A failure that may pass, after the wait that the server asked for. */
export class RetryableError extends Error {
  constructor(
    message: string,
    readonly details: { status?: number; waitMs?: number; remedy?: string } = {},
  ) {
    super(message);
  }
}

export class MissedDeadline extends Error {}

/** Follows no redirect. */
export class HttpClient {
  private readonly dispatcher: Dispatcher;

  /** The proxy is the environment's. A server may be silent for `silenceMs`, and by default for any time. */
  constructor({ usesProxy = true, silenceMs = 0, largestBytes = -1 }) {
    const options = { headersTimeout: silenceMs, bodyTimeout: silenceMs, maxResponseSize: largestBytes };
    this.dispatcher = usesProxy ? new EnvHttpProxyAgent(options) : new Agent(options);
  }

  send(url: URL, { key, headers, ...others }: Request): Promise<Response> {
    const own = { 'user-agent': `dialeval/${VERSION}`, ...(key && { authorization: `Bearer ${key}` }) };
    return request(url, { ...others, dispatcher: this.dispatcher, headers: { ...own, ...headers } });
  }

  /** The deadline covers the body too. */
  async readWithin(seconds: number, url: URL, asked: Request): Promise<Response & { text: string }> {
    const deadline = AbortSignal.timeout(Math.min(1000 * seconds, 2 ** 31 - 1));
    try {
      const signal = asked.signal ? AbortSignal.any([asked.signal, deadline]) : deadline;
      const response = await this.send(url, { ...asked, signal });
      return { ...response, text: await response.body.text() };
    } catch (error) {
      throw deadline.aborted ? new MissedDeadline(`did not answer within ${seconds} s`) : error;
    }
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }
}

export const isDroppedConnection = (error: unknown): boolean => DROPPED.test(codeOf(error) ?? '');
export const isRetryableStatus = (status: number): boolean => status === 408 || status === 429 || status >= 500;
export const headerOf = ({ headers }: Response, name: string): string => [headers[name] ?? ''].flat()[0];

/**
 * Tries again after a `RetryableError` or a dropped connection, and throws the last failure. `isFree` is asked after
 * each `RetryableError` whether it should use up no try.
 */
export function withRetries<Result>(
  attempt: () => Promise<Result>,
  signal: AbortSignal | undefined,
  isFree: (error: RetryableError) => boolean = () => false,
): Promise<Result> {
  let failures = 0;
  async function shouldRetry(error: Error): Promise<boolean> {
    if (!(error instanceof RetryableError)) return isDroppedConnection(error) && ++failures < TRIES;
    if (!isFree(error) && ++failures === TRIES) return false;
    return sleep(error.details.waitMs ?? 0, true, { signal });
  }
  return pRetry(attempt, { ...BACKOFF, forever: true, shouldRetry, signal });
}

/**
 * In milliseconds. `Retry-After` holds seconds or a date. Azure has a header of its own, Gemini says it in the body, and
 * the Hub sends `RateLimit` also where no limit was reached.
 */
export function waitAskedFor(response: Response, body = ''): number {
  const { 'retry-after': after, 'retry-after-ms': afterMs } = response.headers;
  const limit = [429, 503].includes(response.statusCode) ? headerOf(response, 'ratelimit') : '';
  const seconds = [/\bt=(\d+)/.exec(limit)?.[1], after, /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]];
  const waits = [
    Number(afterMs),
    ...seconds.map((each) => 1000 * Number(each)),
    Date.parse(String(after)) - Date.now(),
  ];
  return Math.max(0, waits.find(Number.isFinite) ?? 0);
}

/** One OpenAI-compatible server: the only code that sends the user's texts, or the key, anywhere. */
import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { codeOf, EnvironmentError, messageOf } from '../../errors.js';
import type { Observer } from '../../observer.js';
import { VERSION } from '../../package.js';
import { type Reply, replyOf } from './reply.js';
import type { Address, JudgeSettings } from './settings.js';

/** The server found fault with one request, and may take another. */
export class RefusedRequest extends EnvironmentError {}

/** A failure that may pass, after the wait that the server asked for. */
class RetryableFailure extends Error {
  constructor(
    message: string,
    readonly remedy: string,
    readonly status?: number,
    readonly waitMs = 0,
  ) {
    super(message);
  }
}

const TRIES = 5;
const BACKOFF = { minTimeout: 300, maxTimeout: 8000, randomize: true };
const LONGEST_WAIT_MS = 60_000;
const LARGEST_REPLY_BYTES = 64e6;
const LONGEST_QUOTE = 500;
/** A shorter key is a placeholder, and hiding it would only garble the words that hold its letters. */
const SHORTEST_SECRET = 5;
/** A server may repeat the key in part, or with some signs escaped, so any stretch of it that is this long is hidden. */
const KEY_STRETCH = 10;
const CHECK_ADDRESS =
  'check that the server is running, and that --judge-url is its base address, as in http://localhost:8080/v1';

export class Server {
  /** Of all the calls that were answered. The tokens are the server's own counts. */
  readonly used = { calls: 0, promptTokens: 0, completionTokens: 0 };
  private readonly dispatcher: Dispatcher;

  constructor(
    private readonly address: Address,
    private readonly settings: Pick<JudgeSettings, 'timeoutSeconds' | 'maskPersonalData'>,
  ) {
    const options = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: LARGEST_REPLY_BYTES };
    // A proxy could read a plain request, and so the key. It only tunnels an encrypted one.
    this.dispatcher = address.url.protocol === 'https:' ? new EnvHttpProxyAgent(options) : new Agent(options);
  }

  /** Asks for one chat completion, and asks again after failures that may pass. */
  async complete(body: object, { note, signal }: Pick<Observer, 'note' | 'signal'>): Promise<Reply> {
    let failures = 0;
    let answeredBefore = this.used.calls;
    const shouldRetry = async (error: Error): Promise<boolean> => {
      if (!(error instanceof RetryableFailure)) return false;
      // A rate limit under which other calls get through slows the run down, and is no reason to end it.
      if (error.status !== 429 || this.used.calls === answeredBefore) failures++;
      answeredBefore = this.used.calls;
      if (failures === TRIES) throw this.failure(`${error.message} at the last of ${TRIES} tries`, error.remedy);
      note(`The judge ${error.status ? `answered HTTP ${error.status}` : 'gave no answer'}. Trying again.`, 'work');
      await sleep(error.waitMs, undefined, { signal });
      return true;
    };
    return pRetry(() => this.attempt(body, signal), { ...BACKOFF, forever: true, shouldRetry, signal });
  }

  /** Text from the server as it may be shown and kept: one short line, without the key or personal data. */
  quote(text: string): string {
    // The line is cut last, since a part of an address could not be recognised.
    const start = text.slice(0, 10 * LONGEST_QUOTE);
    const line = this.settings.maskPersonalData(withoutKey(start, this.address.key)).replace(/\s+/g, ' ').trim();
    return line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE)}…` : line;
  }

  /** `what` follows "the judge at ADDRESS". A query may hold a secret, so it is not shown. */
  failure(what: string, remedy: string, Kind = EnvironmentError): EnvironmentError {
    const { origin, pathname } = this.address.url;
    return new Kind(`the judge at ${this.quote(origin + pathname)} ${what}: ${remedy}`);
  }

  private async attempt(body: object, stop: AbortSignal | undefined): Promise<Reply> {
    const { response, text } = await this.exchange(body, stop);
    const json = parsed(text);
    const reply = response.statusCode === 200 ? replyOf(json) : undefined;
    if (!reply) throw this.problemWith(response, json, text);
    this.used.calls++;
    this.used.promptTokens += reply.promptTokens ?? 0;
    this.used.completionTokens += reply.completionTokens ?? 0;
    return reply;
  }

  /** The deadline covers the body too. No redirect is followed. */
  private async exchange(
    body: object,
    stop: AbortSignal | undefined,
  ): Promise<{ response: Dispatcher.ResponseData; text: string }> {
    const { url, key } = this.address;
    const deadline = AbortSignal.timeout(Math.min(1000 * this.settings.timeoutSeconds, 2 ** 31 - 1));
    try {
      const response = await request(url, {
        dispatcher: this.dispatcher,
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          'user-agent': `dialeval/${VERSION}`,
          ...(key && { authorization: `Bearer ${key}` }),
        },
        body: JSON.stringify(body),
        signal: stop ? AbortSignal.any([stop, deadline]) : deadline,
      });
      return { response, text: await response.body.text() };
    } catch (error) {
      stop?.throwIfAborted();
      if (deadline.aborted) {
        const remedy = 'raise --judge-timeout, or lower --judge-concurrency';
        throw new RetryableFailure(`did not answer within ${this.settings.timeoutSeconds} s`, remedy);
      }
      const what = `could not be reached (${this.quote(messageOf(error)) || codeOf(error)})`;
      if (/^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/.test(codeOf(error) ?? ''))
        throw new RetryableFailure(what, CHECK_ADDRESS);
      throw this.wrongAddressOrOutage(what);
    }
  }

  private problemWith({ statusCode, headers }: Dispatcher.ResponseData, json: unknown, text: string): Error {
    const error = errorIn(json);
    // Some gateways send their own status inside an answer with 200.
    const status = statusCode === 200 && typeof error.code === 'number' ? error.code : statusCode;
    const words = [error.code, error.type, error.message].filter((word) => typeof word === 'string');
    const said = this.quote([...new Set(words)].join(': ') || text);
    const what = `answered HTTP ${status}${said && ` (${said})`}`;

    if (status === 401 || status === 403 || (status === 400 && /api.?key/i.test(said))) {
      // The words of a 401 often hold a part of the key.
      return this.failure(status === 401 ? 'answered HTTP 401' : what, this.keyRemedy());
    }
    if (status === 402 || /insufficient_quota|credit balance/i.test(said))
      return this.failure(what, "the account's quota is used up, so check its billing");
    if (status >= 300 && status < 400)
      return this.failure(`answered HTTP ${status}, a redirect, which is never followed`, 'give the final address');
    if ([400, 413, 422].includes(status))
      return this.failure(what, 'check --judge-model and --judge-max-tokens', RefusedRequest);
    if (status < 300) return this.wrongAddressOrOutage(`answered with something that is no chat completion (${said})`);
    if (status !== 408 && status !== 429 && status < 500)
      return this.failure(what, `${CHECK_ADDRESS}, and check --judge-model`);

    const waitMs = waitAskedFor(headers);
    if (waitMs > LONGEST_WAIT_MS)
      return this.failure(`${what}, and asks for a wait of ${Math.ceil(waitMs / 1000)} s`, 'run again after that');
    return new RetryableFailure(what, 'run again later, or lower --judge-concurrency', status, waitMs);
  }

  /** Once the server has answered a call, its address is known to be right. */
  private wrongAddressOrOutage(what: string): Error {
    return this.used.calls > 0 ? new RetryableFailure(what, 'run again later') : this.failure(what, CHECK_ADDRESS);
  }

  private keyRemedy(): string {
    if (this.address.isFromConfig)
      return 'no key is sent to an address from a config file, so give it with --judge-url or DIALEVAL_JUDGE_URL';
    return this.address.key ? 'check the key in DIALEVAL_JUDGE_KEY' : 'set DIALEVAL_JUDGE_KEY to your key';
  }
}

function withoutKey(text: string, key = ''): string {
  if (key.length < SHORTEST_SECRET) return text;
  const length = Math.min(KEY_STRETCH, key.length);
  const signs = text.split('');
  for (let start = 0; start + length <= text.length; start++)
    if (key.includes(text.slice(start, start + length))) signs.fill('\0', start, start + length);
  return signs.join('').replace(/\0+/g, '[key]');
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** An error comes as an object or as a text, under `error` or not, and from Gemini inside a list. */
function errorIn(json: unknown): { code?: unknown; type?: unknown; message?: unknown } {
  const [body] = [json].flat() as ({ error?: object | string } | null | undefined)[];
  const error = body?.error ?? body ?? {};
  return typeof error === 'string' ? { message: error } : error;
}

/** In milliseconds. `Retry-After` holds seconds or a date, and Azure has a header of its own. */
function waitAskedFor(headers: Dispatcher.ResponseData['headers']): number {
  const after = String(headers['retry-after']);
  const waits = [Number(headers['retry-after-ms']), 1000 * Number(after), Date.parse(after) - Date.now()];
  return Math.max(0, waits.find(Number.isFinite) ?? 0);
}

/** One OpenAI-compatible server: the only code that sends the user's texts, or a key, to it. */
import { codeOf, EnvironmentError, messageOf } from '../errors.js';
import type { Observer } from '../observer.js';
import { maskPersonalData } from '../text/masking.js';
import { type Address, withoutKey } from './address.js';
import * as http from './client.js';

/** A request for a chat completion. It may have any other field that the server takes. */
export interface ChatRequest {
  readonly messages: readonly { role: string; content: string }[];
}

/** A completion as it came, with its first choice. A choice that was filtered or cut may have no message. */
export interface Completion {
  model?: unknown;
  choice: { finish_reason?: unknown; message?: Record<string, unknown>; logprobs?: { content?: unknown } };
  usage?: {
    prompt_tokens?: unknown;
    completion_tokens?: unknown;
    completion_tokens_details?: { reasoning_tokens?: unknown };
  };
}

type Answer = Omit<Completion, 'choice'> & { choices?: (Completion['choice'] & { error?: unknown })[] };

/** The server found fault with one request, and may take another. */
export class RefusedRequest extends EnvironmentError {
  /** The status and the server's own words. */
  said = '';
}

const LONGEST_WAIT_MS = 60_000;
const LONGEST_QUOTE = 500;

export class ChatServer {
  private answered = 0;
  private readonly client: http.HttpClient;

  constructor(
    private readonly address: Address,
    private readonly timeoutSeconds: number,
  ) {
    // A proxy could read a plain request, and so the key. It only tunnels an encrypted one.
    this.client = new http.HttpClient({ usesProxy: address.url.protocol === 'https:', largestBytes: 64e6 });
  }

  /** Asks for one chat completion, and asks again after failures that may pass. */
  async complete(request: ChatRequest, { note, signal }: Pick<Observer, 'note' | 'signal'>): Promise<Completion> {
    let answeredBefore = this.answered;
    try {
      return await http.withRetries(
        () => this.attempt(request, signal),
        signal,
        ({ details: { status } }) => {
          const what = status ? `answered HTTP ${status}` : 'gave no answer';
          note(`The ${this.address.service.name} ${what}. Trying again.`, 'work');
          // A rate limit under which other calls get through slows the run down, and is no reason to end it.
          const isFree = status === 429 && this.answered > answeredBefore;
          answeredBefore = this.answered;
          return isFree;
        },
      );
    } catch (error) {
      if (!(error instanceof http.RetryableError)) throw error;
      const { remedy = 'run again later' } = error.details;
      throw this.failure(`${error.message} at the last of ${http.TRIES} tries`, remedy);
    }
  }

  /**
   * Text from the server as it may be shown and kept: one short line, without the key or personal data. It may quote
   * the request, and leave out the words that showed there what its data is.
   */
  quote(text: string, request?: ChatRequest): string {
    // Tags around a request's texts are no part of their data.
    const sent = request?.messages.map(({ content }) => content.replace(/<\/?\w+>/g, '\n')).join('\n') ?? '';
    // The line is cut last, since a part of an address could not be recognised.
    const start = withoutKey(text.slice(0, 10 * LONGEST_QUOTE), this.address.key);
    const line = maskPersonalData(start, [sent]).replace(/\s+/g, ' ').trim();
    return line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE)}…` : line;
  }

  /** `what` follows "the judge at ADDRESS". A query may hold a secret, so it is not shown. */
  failure(what: string, remedy: string): EnvironmentError {
    const { service, url } = this.address;
    return new EnvironmentError(`the ${service.name} at ${this.quote(url.origin + url.pathname)} ${what}: ${remedy}`);
  }

  private async attempt(request: ChatRequest, signal: AbortSignal | undefined): Promise<Completion> {
    const { url, key, service } = this.address;
    const headers = { 'content-type': 'application/json' };
    const response = await this.client
      .readWithin(this.timeoutSeconds, url, { method: 'POST', headers, key, body: JSON.stringify(request), signal })
      .catch((error: unknown) => {
        signal?.throwIfAborted();
        if (error instanceof http.MissedDeadline) {
          const remedy = `raise ${service.flags.timeout}, or lower ${service.flags.concurrency}`;
          throw new http.RetryableError(error.message, { remedy });
        }
        const what = `could not be reached (${this.quote(messageOf(error)) || codeOf(error)})`;
        if (http.isDroppedConnection(error)) throw new http.RetryableError(what, { remedy: this.addressRemedy() });
        throw this.wrongAddressOrOutage(what);
      });
    const json = parsed(response.text);
    const { model, choices, usage } = (json ?? {}) as Answer;
    const choice = response.statusCode === 200 ? choices?.[0] : undefined;
    if (choice?.finish_reason === 'error' || choice?.error) {
      const said = this.quote(errorIn(choice).words, request);
      throw new http.RetryableError(`failed while it answered${said && ` (${said})`}`);
    }
    if (!choice?.message && !choice?.finish_reason) throw this.problemWith(response, json, request);
    this.answered++;
    return { model, choice, usage };
  }

  private problemWith(response: http.Response & { text: string }, json: unknown, request: ChatRequest): Error {
    const { flags } = this.address.service;
    const { code, words } = errorIn(json);
    // Some gateways send their own status inside an answer with 200.
    const status = response.statusCode === 200 && typeof code === 'number' ? code : response.statusCode;
    const said = this.quote(words || response.text, request);
    const what = `answered HTTP ${status}${said && ` (${said})`}`;

    // The words of a 401 often hold a part of the key.
    if (status === 401) return this.failure('answered HTTP 401', this.keyRemedy());
    if ([400, 403].includes(status) && /api.?key/i.test(said)) return this.failure(what, this.keyRemedy());
    if (status === 402 || /insufficient_quota|credit balance/i.test(said))
      return this.failure(what, "the account's quota is used up, so check its billing");
    if (status >= 300 && status < 400)
      return this.failure(`answered HTTP ${status}, a redirect, which is never followed`, 'give the final address');
    // A 403 is for a bad key, but also for a field or a text that is not allowed.
    if ([400, 403, 413, 422].includes(status)) {
      const { message } = this.failure(what, status === 403 ? this.keyRemedy() : `check ${flags.model}`);
      return Object.assign(new RefusedRequest(message), { said: what });
    }
    if (status < 300) return this.wrongAddressOrOutage(`answered with something that is no chat completion (${said})`);
    if (!http.isRetryableStatus(status)) return this.failure(what, `${this.addressRemedy()}, and check ${flags.model}`);

    const waitMs = http.waitAskedFor(response, response.text);
    if (waitMs > LONGEST_WAIT_MS)
      return this.failure(`${what}, and asks for a wait of ${Math.ceil(waitMs / 1000)} s`, 'run again after that');
    return new http.RetryableError(what, { status, waitMs, remedy: `run again later, or lower ${flags.concurrency}` });
  }

  /** Once the server has answered a call, its address is known to be right. */
  private wrongAddressOrOutage(what: string): Error {
    return this.answered > 0 ? new http.RetryableError(what) : this.failure(what, this.addressRemedy());
  }

  private addressRemedy(): string {
    const flag = this.address.service.flags.url;
    return `check that the server is running, and that ${flag} is its base address, as in http://localhost:8080/v1`;
  }

  private keyRemedy(): string {
    const { service, key, isFromConfig } = this.address;
    if (isFromConfig) return `no key is sent to an address from a config file, so give it with ${service.flags.url}`;
    return key ? `check the key in ${service.keyVariable}` : `set ${service.keyVariable} to your key`;
  }
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** An error comes as an object or as a text, under `error` or not, and from Gemini inside a list. */
function errorIn(json: unknown): { code: unknown; words: string } {
  const [body] = [json].flat() as ({ error?: unknown } | null | undefined)[];
  const error = body?.error ?? body ?? {};
  const { code, type, message } = (typeof error === 'string' ? { message: error } : error) as Record<string, unknown>;
  return { code, words: [...new Set([code, type, message].filter((word) => typeof word === 'string'))].join(': ') };
}

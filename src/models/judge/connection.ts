/** A server that has been probed, and gives verdicts that are all made in one way. */
import type { Address } from '../../http/address.js';
import { type ChatRequest, ChatServer, RefusedRequest } from '../../http/chat-server.js';
import type { Observer } from '../../observer.js';
import type { SignatureFields } from '../signal.js';
import { probe, type RequestFields } from './probe.js';
import { type Reply, replyOf } from './reply.js';
import type { JudgeSettings } from './settings.js';
import { wasCut } from './truncation.js';
import { type Failure, type Verdict, verdictOf } from './verdict.js';

export interface Connection {
  /** All that can change a verdict on a given prompt. The address is no part of it. */
  readonly signature: SignatureFields;
  readonly maxTokens: number;
  verdictOn(prompt: string, points: readonly number[], observer: Observer): Promise<Verdict>;
  /** The calls and tokens so far, as a sentence. */
  describeUse(): string;
}

/** The refusals that are about one prompt, by the words that servers use for them. Any other ends the run. */
const REFUSALS: [Failure, RegExp][] = [
  ['too_long', /HTTP 413|context.(length|size|window)|too (long|large)|(maximum|max) (number of tokens|model length)/i],
  ['filtered', /content.(filter|management|policy)|invalid_prompt|flagged|moderation/i],
];
/** Some servers refuse a request whose answer reached its limit, where others send what there is. */
const RAN_OUT = /(max_(completion_)?tokens|output limit).{0,40}reached/i;

const requestOf = (fields: RequestFields, content: string): ChatRequest => ({
  ...fields,
  messages: [{ role: 'user', content }],
});

export async function connect(
  address: Address,
  model: string,
  settings: JudgeSettings,
  observer: Observer,
): Promise<Connection> {
  const server = new ChatServer(address, settings.timeoutSeconds);
  const used = { calls: 0, promptTokens: 0, completionTokens: 0 };

  async function complete(fields: RequestFields, prompt: string, watcher = observer): Promise<Reply> {
    const completion = await server.complete(requestOf(fields, prompt), watcher).catch((error: unknown) => {
      if (error instanceof RefusedRequest && RAN_OUT.test(error.said)) return { choice: { finish_reason: 'length' } };
      throw error;
    });
    const reply = replyOf(completion);
    used.calls++;
    used.promptTokens += reply.promptTokens ?? 0;
    used.completionTokens += reply.completionTokens ?? 0;
    return reply;
  }

  const protocol = await probe(server, model, settings, complete);
  const { fields, maxTokens, method, isReasoning, served, countsTokens } = protocol;
  if (method === 'sampled')
    observer.note("The judge's server gives no token probabilities, so each score is the whole point that it wrote.");
  if (!countsTokens)
    observer.note("The judge's server does not count a prompt's tokens, so it would not show if it cut a long one.");

  async function ask(prompt: string, watcher: Observer): Promise<Reply | Failure> {
    try {
      return await complete(fields, prompt, watcher);
    } catch (error) {
      const refusal = error instanceof RefusedRequest && REFUSALS.find(([, words]) => words.test(error.said));
      if (refusal) return refusal[0];
      throw error;
    }
  }

  return {
    signature: {
      model,
      // llama.cpp ignores the name that it is asked for, and elsewhere a name may move on to a newer model.
      ...(served !== undefined && served !== model && { served: server.quote(served) }),
      method,
      ...(method === 'probabilities' && { top: fields.top_logprobs }),
      temperature: fields.temperature ?? 'default',
      max_tokens: maxTokens,
    },
    maxTokens,
    async verdictOn(prompt, points, watcher) {
      const reply = await ask(prompt, watcher);
      if (typeof reply === 'string') return { score: reply };
      // An answer that was held back, or never begun, may not name its model.
      if (reply.model !== served && (reply.model ?? reply.answer)) {
        const [now, before] = [reply.model, served].map((name) => server.quote(name ?? 'no name'));
        throw server.failure(`answered as "${now}", after "${before}"`, 'name one fixed model with --judge-model');
      }
      const countTokens = async (longer: string): Promise<number | undefined> => {
        const outcome = await ask(longer, watcher);
        return typeof outcome === 'string' ? undefined : outcome.promptTokens;
      };
      if (countsTokens && (await wasCut(prompt, reply, countTokens))) return { score: 'too_long' };
      if (isReasoning && reply.ranOut) return { score: 'out_of_tokens' };
      const { score, evidence } = verdictOf(reply, points, method, settings.withReasons);
      return { score, evidence: evidence && server.quote(evidence, requestOf(fields, prompt)) };
    },
    describeUse() {
      const { calls, promptTokens, completionTokens } = used;
      const tokens = countsTokens ? `, with ${promptTokens} prompt tokens and ${completionTokens} of its own` : '';
      return `The judge answered ${calls} ${calls === 1 ? 'call' : 'calls'}${tokens}.`;
    },
  };
}

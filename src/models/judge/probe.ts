/** Finds out how to ask a server by trying, so that no list of servers or models has to be kept. */
import type { Observer } from '../../observer.js';
import type { Reply } from './reply.js';
import { RefusedRequest, type Server } from './server.js';
import type { JudgeSettings } from './settings.js';
import { hasPlausibleCount } from './truncation.js';
import type { Method } from './verdict.js';

/** The fields of a request, beside its message. */
interface RequestFields {
  model: string;
  temperature?: number;
  logprobs?: boolean;
  top_logprobs?: number;
  max_tokens?: number;
  max_completion_tokens?: number;
}

/** How every call of a run is made and read. */
export interface Protocol {
  readonly fields: RequestFields;
  readonly maxTokens: number;
  readonly method: Method;
  readonly isReasoning: boolean;
  /** The server's own name for the model. */
  readonly served: string | undefined;
  /** Whether the server's count of a prompt's tokens can be believed. */
  readonly countsTokens: boolean;
}

/** It holds nothing of the user's. */
const QUESTION = 'This is a test of the connection. How many legs does a dog have? Write only the number.';

/** How many tokens an answer may take. A few after the score show whether it goes on, as "10" and "4.5" do. */
const MAX_TOKENS = { plain: 8, withReason: 120, reasoning: 8192 };

/** From the most to the least that a server may allow. */
const WISHES = [
  { temperature: 0, logprobs: true, top_logprobs: 20 },
  { temperature: 0, logprobs: true, top_logprobs: 5 },
  { temperature: 0 },
  {},
];

export const requestOf = (fields: RequestFields, prompt: string): object => ({
  ...fields,
  messages: [{ role: 'user', content: prompt }],
});

export async function probe(
  server: Server,
  model: string,
  settings: JudgeSettings,
  observer: Observer,
): Promise<Protocol> {
  const short = settings.maxTokens ?? (settings.withReasons ? MAX_TOKENS.withReason : MAX_TOKENS.plain);
  const long = settings.maxTokens ?? MAX_TOKENS.reasoning;
  const ask = (fields: RequestFields): Promise<Reply> => server.complete(requestOf(fields, QUESTION), observer);

  // Ollama reads only `max_tokens`, and a server that refuses it has a model that reasons.
  const candidates = WISHES.flatMap((wish): RequestFields[] => [
    { model, ...wish, max_tokens: short },
    { model, ...wish, max_completion_tokens: long },
  ]);
  let { fields, reply } = await firstAccepted(candidates, ask);
  // Reasoning that was cut short may bear no mark, and then looks like any other words without a number.
  const mayReason = reply.hasReasoned || (reply.ranOut && !/\d/.test(reply.answer));
  if (mayReason && fields.max_tokens !== undefined && short !== long) {
    const roomier = await ask({ ...fields, max_tokens: long });
    if (roomier.hasReasoned || !reply.answer) [fields, reply] = [{ ...fields, max_tokens: long }, roomier];
  }
  if (!reply.answer && reply.ranOut)
    throw server.failure('ran out of tokens before it answered a simple question', 'raise --judge-max-tokens');
  return {
    fields,
    maxTokens: fields.max_tokens ?? long,
    method: fields.logprobs && reply.alternativesAt(0) ? 'probabilities' : 'sampled',
    isReasoning: reply.hasReasoned,
    served: reply.model,
    countsTokens: hasPlausibleCount(QUESTION, reply),
  };
}

async function firstAccepted(
  [fields, ...others]: readonly RequestFields[],
  ask: (fields: RequestFields) => Promise<Reply>,
): Promise<{ fields: RequestFields; reply: Reply }> {
  try {
    return { fields, reply: await ask(fields) };
  } catch (error) {
    if (error instanceof RefusedRequest && others.length > 0) return firstAccepted(others, ask);
    throw error;
  }
}

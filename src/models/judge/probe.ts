/** Finds out how to ask a server by trying, so that no list of servers or models has to be kept. */
import { type ChatServer, RefusedRequest } from '../../http/chat-server.js';
import type { Reply } from './reply.js';
import type { JudgeSettings } from './settings.js';
import { hasPlausibleCount } from './truncation.js';
import type { Method } from './verdict.js';

/** The fields of a request, beside its message. */
export interface RequestFields {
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

export async function probe(
  server: ChatServer,
  model: string,
  settings: JudgeSettings,
  complete: (fields: RequestFields, prompt: string) => Promise<Reply>,
): Promise<Protocol> {
  const short = settings.maxTokens ?? (settings.withReasons ? MAX_TOKENS.withReason : MAX_TOKENS.plain);
  const long = settings.maxTokens ?? MAX_TOKENS.reasoning;
  const ask = (fields: RequestFields): Promise<Reply> => complete(fields, QUESTION);

  // Ollama reads only `max_tokens`, and a server that refuses it has a model that reasons.
  const candidates = WISHES.flatMap((wish): RequestFields[] => [
    { model, ...wish, max_tokens: short },
    { model, ...wish, max_completion_tokens: long },
  ]);
  let { fields, reply } = await firstAccepted(candidates, ask);
  // Reasoning that was cut short may bear no mark, and then looks like any other words without a number.
  const mayReason = reply.hasReasoned || (reply.ranOut && !/\d/.test(reply.answer));
  if (mayReason && fields.max_tokens !== undefined && short !== long) {
    // A server may refuse a limit that exceeds its context.
    const rooms = [1, 2, 4, 8, 16].map((divisor) => ({ ...fields, max_tokens: long / divisor }));
    const roomier = await firstAccepted(rooms, ask);
    if (roomier.reply.hasReasoned || !reply.answer) ({ fields, reply } = roomier);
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
    if (!(error instanceof RefusedRequest)) throw error;
    if (others.length > 0) return firstAccepted(others, ask);
    if (/token/i.test(error.said)) error.message += ', and check --judge-max-tokens';
    throw error;
  }
}

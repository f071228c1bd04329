/** Reads a chat completion, in the forms that OpenAI-compatible servers give it. */
import type { Completion } from '../../http/chat-server.js';

export interface Alternative {
  readonly token: string;
  readonly probability: number;
}

export interface Reply {
  /** What the model said, without its reasoning. */
  readonly answer: string;
  readonly hasReasoned: boolean;
  /** Whether the model was stopped by the limit on its tokens. */
  readonly ranOut: boolean;
  /** Whether the server's content filter held the answer back. */
  readonly wasFiltered: boolean;
  /** The server's own name for the model. */
  readonly model: string | undefined;
  readonly promptTokens: number | undefined;
  readonly completionTokens: number | undefined;
  /** The likeliest tokens in place of the one that holds this character of the answer, if the server gave them. */
  alternativesAt(place: number): Alternative[] | undefined;
}

interface TokenJson {
  token?: unknown;
  bytes?: unknown;
  logprob?: unknown;
  top_logprobs?: unknown;
}

/**
 * A chat template may have opened the block already, and a model that ran out of tokens has not closed it. After a line
 * with a score alone, a closing tag is one that the reason quotes.
 */
const REASONING = /^(?!\s*\d *\n).*?<\/think(?:ing)?>|^\s*<think(?:ing)?>.*/s;

const listOf = <Item>(value: unknown): Item[] => (Array.isArray(value) ? (value.filter(Boolean) as Item[]) : []);
const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');
const countOf = (value: unknown): number | undefined => (typeof value === 'number' && value > 0 ? value : undefined);

export function replyOf({ model, choice, usage }: Completion): Reply {
  const { content, reasoning_content: thoughts, reasoning } = choice.message ?? {};
  const parts = listOf<{ type?: unknown; text?: unknown }>(content);
  const said = textOf(content) + parts.map(({ type, text }) => (type === 'text' ? textOf(text) : '')).join('');
  const answer = said.replace(REASONING, '').trim();
  const hasReasoned = Boolean(
    REASONING.test(said) ||
    thoughts ||
    reasoning ||
    parts.some(({ type }) => type === 'thinking') ||
    usage?.completion_tokens_details?.reasoning_tokens,
  );
  const tokens = listOf<TokenJson>(choice.logprobs?.content);
  return {
    answer,
    hasReasoned,
    ranOut: choice.finish_reason === 'length',
    wasFiltered: textOf(choice.finish_reason).startsWith('content_filter'),
    model: textOf(model) || undefined,
    promptTokens: countOf(usage?.prompt_tokens),
    completionTokens: countOf(usage?.completion_tokens),
    alternativesAt: (place) => alternativesOf(tokenAt(tokens, answer, place, hasReasoned)),
  };
}

/** The tokens may start with the reasoning, so the answer is then looked for from their end. */
function tokenAt(tokens: TokenJson[], answer: string, place: number, hasReasoned: boolean): TokenJson | undefined {
  const pieces = tokens.map(({ token, bytes }) =>
    listOf(bytes).length > 0 ? Buffer.from(bytes as number[]) : Buffer.from(textOf(token)),
  );
  const all = Buffer.concat(pieces);
  const start = hasReasoned ? all.lastIndexOf(answer) : all.indexOf(answer.slice(0, place + 1));
  if (start < 0) return undefined;
  let offset = start + Buffer.byteLength(answer.slice(0, place));
  return tokens.find((_, index) => (offset -= pieces[index].length) < 0);
}

/** A server that lists only the token it chose gives no distribution, unless that token is all but certain. */
function alternativesOf(chosen: TokenJson | undefined): Alternative[] | undefined {
  const alternatives = listOf<TokenJson>(chosen?.top_logprobs).flatMap(({ token, logprob }) =>
    typeof logprob === 'number' ? { token: textOf(token), probability: Math.exp(logprob) } : [],
  );
  const total = alternatives.reduce((sum, { probability }) => sum + probability, 0);
  return total < 1.1 && (alternatives.length > 1 || total > 0.99) ? alternatives : undefined;
}

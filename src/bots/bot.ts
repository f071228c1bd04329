import type { ChatMessage } from './script.js';

/** What a bot is asked. `repeat` counts from 1. */
export interface Question {
  messages: ChatMessage[];
  dialog: string;
  repeat: number;
}

/** A text, or the fields of a row. Those that are not named here are kept as metadata. */
export type Answer =
  string | { response?: unknown; knowledge?: unknown; tool_calls?: unknown; error?: unknown; [field: string]: unknown };

export type BotFunction = (question: Question, options: { signal: AbortSignal }) => Answer | Promise<Answer>;

/** An answer as JSON, which would otherwise make an empty object of an `Error`. */
export const jsonOf = (answer: object): string =>
  JSON.stringify(answer, (_, value: unknown) => (value instanceof Error ? String(value) : value));

/** A way to a bot that takes one question at a time. All the turns of a dialog go through the same one. */
export interface Connection {
  /** Rejects if the call fails, and as soon as the signal is aborted. */
  ask(question: Question, signal: AbortSignal): Promise<unknown>;
  /** Leaves nothing running. Unless it is `urgent`, the bot may first finish by itself. */
  close?(urgent: boolean): Promise<void>;
}

export interface Bot {
  /** Tells this bot from another, as far as that is possible from outside. */
  readonly identity: unknown;
  connect(): Connection;
}

/** A function in this process. One that does not heed the signal cannot be stopped, and is only left behind. */
export function functionBot(answer: BotFunction): Bot {
  const ask: Connection['ask'] = (question, signal) =>
    new Promise((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason as Error));
      Promise.resolve(answer(structuredClone(question), { signal })).then(resolve, reject);
    });
  return { identity: String(answer), connect: () => ({ ask }) };
}

/** Tells whether a server cut a prompt to fit its context, which Ollama does without a word. */
import type { Reply } from './reply.js';

/** Contexts are multiples of this many tokens. */
const CONTEXT_STEP = 512;
/** How far below or above the context's size the count of a prompt that was cut may lie. */
const MARGIN = 10;
const PADDING = ' Go on.'.repeat(10);

/** Whether the server counted at least one token for each word, as it does for any prompt that it read whole. */
export function hasPlausibleCount(prompt: string, { promptTokens = 0 }: Reply): boolean {
  return promptTokens >= prompt.split(/\s+/).length;
}

/**
 * The model's tokenizer is not known here, so a small cut does not show in the count. Where the count is the size of a
 * context, or low for the text's bytes, the server counts a longer prompt: if the count does not grow, the context is full.
 */
export async function wasCut(
  prompt: string,
  reply: Reply,
  countTokens: (prompt: string) => Promise<number | undefined>,
): Promise<boolean> {
  const counted = reply.promptTokens;
  if (counted === undefined) return false;
  if (!hasPlausibleCount(prompt, reply)) return true;
  const isContextSize = (counted + MARGIN) % CONTEXT_STEP <= 2 * MARGIN;
  const isLow = counted < Buffer.byteLength(prompt) / 8;
  if (counted < CONTEXT_STEP - MARGIN || !(isContextSize || isLow)) return false;
  return ((await countTokens(prompt + PADDING)) ?? Infinity) <= counted;
}

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Checkpoint } from '../checkpoint.js';
import { readSafetensors } from '../safetensors.js';
import type { Signal, Texts } from '../signal.js';
import type { Tokenizer } from '../tokenizer.js';
import { pooledSignal } from './pooled.js';

/** The logits of the cross-encoder's heads, in their order. `fluency` is read with no history, the others with one. */
export const HEADS = ['topic', 'relevance', 'fit', 'fluency'] as const;
export type Logits = Record<(typeof HEADS)[number], number>;

export const HISTORY_TOKENS = 80;

/**
 * The cross-encoder of `training/quality`. An input is the history, oldest first, and then a window of the response.
 * After the heads' logits comes 1 if the start of the prompt was cut off, else 0.
 */
export function crossEncoderSignal(checkpoint: Checkpoint, adapterFile: string): Signal {
  const digest = createHash('sha256').update(readFileSync(adapterFile)).digest('hex').slice(0, 16);
  return pooledSignal({
    checkpoint,
    signature: { signal: 'judge', version: 2, adapter: digest },
    adapter: () => ({ tensors: readSafetensors(adapterFile), scale: 1 }),
    frame: (texts, tokenizer) => [[frame(texts, tokenizer)]],
    head: (network, hidden, layout) => network.linear(layout.meanOfTokens(hidden), 'head'),
    finish([logits], texts, tokenizer) {
      const isPromptCut = texts.length > 1 && tokenizer.pieces(` ${texts.at(-2)}`).length >= HISTORY_TOKENS;
      return [...logits, Number(isPromptCut)];
    },
  });
}

/** `<s> said </s> said </s> </s> window </s>`, or `<s> window </s>` with no history. */
function frame(texts: Texts, tokenizer: Tokenizer): number[] {
  const separator = tokenizer.closing!;
  const said = texts.map((text) => [...tokenizer.pieces(` ${text}`), separator]);
  const window = said.pop()!;
  const history = said.length ? [...said.flat().slice(-HISTORY_TOKENS), separator] : [];
  return [tokenizer.opening!, ...history, ...window];
}

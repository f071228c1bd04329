import { EnvironmentError } from '../errors.js';
import type { Checkpoint } from './checkpoint.js';
import type { ModelConfig } from './model-file.js';
import { readOptionalJson, type TokenizerJson, type TokenizerSettings } from './tokenizers/files.js';
import { isPythonSpace, stripAsPython } from './tokenizers/spaces.js';
import { specialTokensOf, splitAround } from './tokenizers/special-tokens.js';
import { loadSplitter } from './tokenizers/splitter.js';

export interface Encoding {
  readonly ids: number[];
  /** 1 for the second text of a pair, in models that tell the two apart. */
  readonly segments: number[];
  readonly truncated: boolean;
}

export interface EncodeOptions {
  /** A space in front, which only byte-level tokenizers notice. By default as the tokenizer's own settings say. */
  readonly prefixSpace?: boolean;
  /** Lowers the model's limit. */
  readonly limit?: number;
}

/** Gives the ids of Python's slow tokenizers, which the `bert-score` API uses. */
export interface Tokenizer {
  /** The most tokens that the model takes, with the opening and closing ones. */
  readonly limit: number;
  readonly opening: number | undefined;
  readonly closing: number | undefined;
  /** The text as it is: not stripped, framed or cut. */
  pieces(text: string, prefixSpace?: boolean): number[];
  /** Strips the text, frames it, and cuts it to the limit before the closing token. */
  encode(text: string, options?: EncodeOptions): Encoding;
  /** All of a text, in framed windows of at most `limit` tokens, each of which repeats the last `overlap` of the one before. */
  windows(text: string, limit: number, overlap?: number): number[][];
  /** The same as `encode` for two texts, of which the longer is cut first. */
  encodePair(first: string, second: string, options?: EncodeOptions): Encoding;
}

const loaded = new WeakMap<Checkpoint, Promise<Tokenizer>>();

export function loadTokenizer(checkpoint: Checkpoint): Promise<Tokenizer> {
  if (!loaded.has(checkpoint)) loaded.set(checkpoint, readTokenizer(checkpoint));
  return loaded.get(checkpoint)!;
}

async function readTokenizer(checkpoint: Checkpoint): Promise<Tokenizer> {
  const { config, name } = checkpoint;
  const settings: TokenizerSettings = {
    ...(await readOptionalJson(checkpoint, 'tokenizer_config.json')),
    ...(await readOptionalJson(checkpoint, 'special_tokens_map.json')),
  };
  const json = await readOptionalJson<TokenizerJson>(checkpoint, 'tokenizer.json');
  const added = await readOptionalJson<Record<string, number>>(checkpoint, 'added_tokens.json');
  const splitter = await loadSplitter(checkpoint, settings, json);
  const { tokens, opening, closing } = specialTokensOf(splitter, settings, json, added ?? {});
  const split = splitAround(tokens, splitter);
  const [open, close] = [opening, closing].map((token) => (token ? [token.id] : []));
  // RoBERTa's kind doubles the separator in a pair, and has one segment.
  const isRobertaKind = opening?.content === '<s>';
  const modelLimit = Math.min(settings.model_max_length ?? Infinity, positionsOf(config));
  const vocabularySize = (config.vocab_size as number | undefined) ?? Infinity;

  function pieces(text: string, prefixSpace = settings.add_prefix_space ?? false): number[] {
    const ids = split(splitter.isByteLevel && prefixSpace && text && !isPythonSpace(text[0]) ? ` ${text}` : text);
    if (ids.some((id) => !(id < vocabularySize))) {
      throw new EnvironmentError(`the tokenizer of ${name} does not fit its weights: save the two from the same model`);
    }
    return ids;
  }

  return {
    limit: modelLimit,
    opening: opening?.id,
    closing: closing?.id,
    pieces,
    encode(text, { prefixSpace, limit = modelLimit } = {}) {
      const all = pieces(stripAsPython(text), prefixSpace);
      const room = Math.min(limit, modelLimit) - open.length - close.length;
      const ids = open.concat(all.slice(0, room), close);
      return { ids, segments: ids.map(() => 0), truncated: all.length > room };
    },
    windows(text, limit, overlap = 0) {
      const all = pieces(text);
      const room = Math.min(limit, modelLimit) - open.length - close.length;
      const step = Math.max(room - overlap, Math.ceil(room / 2));
      return Array.from({ length: 1 + Math.max(0, Math.ceil((all.length - room) / step)) }, (_, window) => [
        ...open,
        ...all.slice(window * step, window * step + room),
        ...close,
      ]);
    },
    encodePair(firstText, secondText, { prefixSpace, limit = modelLimit } = {}) {
      const [first, second] = [firstText, secondText].map((text) => pieces(stripAsPython(text), prefixSpace));
      const reopen = isRobertaKind ? close : [];
      const room = Math.min(limit, modelLimit) - open.length - reopen.length - 2 * close.length;
      // Where both are cut, the first keeps the odd token.
      const firstRoom = Math.min(first.length, Math.max(room - second.length, Math.ceil(room / 2)));
      const head = [...open, ...first.slice(0, firstRoom), ...close];
      const ids = [...head, ...reopen, ...second.slice(0, room - firstRoom), ...close];
      const segments = ids.map((_, place) => (place < head.length || isRobertaKind ? 0 : 1));
      return { ids, segments, truncated: first.length + second.length > room };
    },
  };
}

/** Some tokenizers state no limit, or 1e30. RoBERTa's positions start after its padding token's. */
function positionsOf(config: ModelConfig): number {
  const positions = (config.max_position_embeddings ?? config.n_positions ?? 512) as number;
  const isShifted = /roberta|camembert|mpnet/.test(config.model_type);
  return isShifted ? positions - ((config.pad_token_id as number | undefined) ?? 1) - 1 : positions;
}

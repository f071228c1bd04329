import type { Checkpoint } from '../checkpoint.js';
import { readModelJson } from '../model-file.js';

/** A token that is never split, as tokenizer files state it. */
export interface AddedToken {
  readonly content: string;
  readonly lstrip?: boolean;
  readonly rstrip?: boolean;
}

/** `tokenizer_config.json` and `special_tokens_map.json`. */
export interface TokenizerSettings {
  readonly tokenizer_class?: string;
  readonly model_max_length?: number;
  readonly add_prefix_space?: boolean;
  readonly do_lower_case?: boolean;
  readonly strip_accents?: boolean | null;
  readonly tokenize_chinese_chars?: boolean;
  readonly added_tokens_decoder?: Record<string, AddedToken>;
  readonly additional_special_tokens?: (string | AddedToken)[] | null;
  readonly [role: `${string}_token`]: string | AddedToken | null | undefined;
}

export interface Step {
  readonly type: string;
  readonly lowercase?: boolean;
  readonly precompiled_charsmap?: string | null;
  readonly normalizers?: Step[];
}

/** `tokenizer.json`. Older files do not state their model's type. */
export interface TokenizerJson {
  readonly added_tokens?: (AddedToken & { id: number })[];
  readonly normalizer: Step | null;
  readonly pre_tokenizer: Step | null;
  readonly model: {
    readonly vocab: Record<string, number> | [piece: string, score: number][];
    readonly merges?: readonly (string | readonly string[])[];
    readonly unk_id?: number;
    readonly byte_fallback?: boolean;
  };
}

/** Turns text between special tokens into ids. */
export interface Splitter {
  readonly isByteLevel: boolean;
  /** Whether text is lower-cased before special tokens are looked for. */
  readonly lowercases: boolean;
  idOf(token: string): number | undefined;
  split(text: string): number[];
}

export async function readOptionalJson<Content extends object>(
  checkpoint: Checkpoint,
  file: string,
): Promise<Content | undefined> {
  return checkpoint.has(file) ? readModelJson<Content>(await checkpoint.path(file)) : undefined;
}

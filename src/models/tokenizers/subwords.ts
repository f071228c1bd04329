import { bytePairEncoder } from './byte-pairs.js';
import type { Splitter, TokenizerJson, TokenizerSettings } from './files.js';

// Transformers.js follows the fast tokenizers, loosely where JavaScript's character classes differ. So the steps before
// the subwords are stated here as Python's slow tokenizers take them.

type Vocabulary = Record<string, number>;

const REMOVED = /(?![\t\n\r])[\p{C}\ufffd]/gu;
const IDEOGRAPH =
  /[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\u{20000}-\u{2a6df}\u{2a700}-\u{2ceaf}\u{2f800}-\u{2fa1f}]/gu;
const BERT_WORD = String.raw`[\p{P}!-/:-@\x5b-\x60\x7b-~]|[^\s\p{P}!-/:-@\x5b-\x60\x7b-~]+`;
const GPT2_WORD = String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?![^\s])|\s+`;

export async function wordPieceSplitter(
  vocab: Vocabulary,
  settings: TokenizerSettings,
  lowercases: boolean,
): Promise<Splitter> {
  const model = { type: 'WordPiece', vocab, unk_token: '[UNK]', continuing_subword_prefix: '##' };
  const encode = await encoderOf({ model, pre_tokenizer: { type: 'WhitespaceSplit' } });
  const split = remembering(encode, new RegExp(BERT_WORD, 'gu'));
  return {
    isByteLevel: false,
    lowercases,
    idOf: lookUp(vocab),
    split(text) {
      text = text.replace(REMOVED, '');
      if (settings.tokenize_chinese_chars ?? true) text = text.replace(IDEOGRAPH, ' $& ');
      text = (settings.strip_accents ?? lowercases) ? text.normalize('NFD').replace(/\p{Mn}/gu, '') : text.normalize();
      return split(text);
    },
  };
}

export function byteLevelSplitter(vocab: Vocabulary, merges: readonly (string | readonly string[])[]): Splitter {
  const [piecesOf, idOf] = [bytePairEncoder(merges), lookUp(vocab)];
  const encode = (word: string): number[] =>
    piecesOf(word)
      .map(idOf)
      .filter((id) => id !== undefined);
  const words = new RegExp(GPT2_WORD.replaceAll('\\s', '\\p{White_Space}'), 'gu');
  return {
    isByteLevel: true,
    lowercases: false,
    idOf,
    split: remembering(encode, words),
  };
}

/** Any other tokenizer, with the steps that its `tokenizer.json` states. */
export async function statedSplitter({ normalizer, pre_tokenizer, model }: TokenizerJson): Promise<Splitter> {
  const { vocab } = model;
  return {
    isByteLevel: JSON.stringify(pre_tokenizer).includes('"ByteLevel"'),
    lowercases: false,
    idOf: lookUp(Array.isArray(vocab) ? Object.fromEntries(vocab.map(([piece], id) => [piece, id])) : vocab),
    split: await encoderOf({ normalizer, pre_tokenizer, model }),
  };
}

async function encoderOf(steps: object): Promise<(text: string) => number[]> {
  const { PreTrainedTokenizer } = await import('@huggingface/transformers');
  const none = { added_tokens: [], normalizer: null, post_processor: null, decoder: null };
  const tokenizer = new PreTrainedTokenizer({ ...none, ...steps }, {});
  return (text) => tokenizer.encode(text, { add_special_tokens: false });
}

function lookUp(vocab: Vocabulary): Splitter['idOf'] {
  return (token) => (Object.hasOwn(vocab, token) ? vocab[token] : undefined);
}

const REMEMBERED_WORDS = 50_000;

function remembering(encode: (word: string) => number[], words: RegExp): Splitter['split'] {
  const known = new Map<string, number[]>();
  return (text) => {
    const all: number[] = [];
    for (const word of text.match(words) ?? []) {
      let ids = known.get(word);
      if (!ids) {
        if (known.size === REMEMBERED_WORDS) known.clear();
        known.set(word, (ids = encode(word)));
      }
      for (const id of ids) all.push(id);
    }
    return all;
  };
}

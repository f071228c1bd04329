import { EnvironmentError } from '../../errors.js';
import { SENTENCEPIECE_FILES } from '../checkpoint-files.js';
import type { Checkpoint } from '../checkpoint.js';
import { damaged, readModelJson, readModelText } from '../model-file.js';
import type { Splitter, TokenizerJson, TokenizerSettings } from './files.js';
import { byteLevelSplitter, statedSplitter, wordPieceSplitter } from './subwords.js';
import { unigramSplitter } from './unigram.js';

/** Python's slow tokenizers that are followed here. Others share their file names, but not their rules. */
const FOLLOWED =
  /^(Bert|DistilBert|Electra|Roberta|GPT2|Deberta|DebertaV2|XLMRoberta|Bleurt|BleurtSP)Tokenizer(Fast)?$/;

/** Tells the kind of tokenizer from what its files hold. */
export async function loadSplitter(
  checkpoint: Checkpoint,
  settings: TokenizerSettings,
  json: TokenizerJson | undefined,
): Promise<Splitter> {
  const stated = settings.tokenizer_class ?? (checkpoint.config.tokenizer_class as string | null | undefined);
  const isFollowed = !stated || FOLLOWED.test(stated);
  if (json) {
    if (!json.model?.vocab) throw damaged(await checkpoint.path('tokenizer.json'), 'it has no vocabulary');
    return (isFollowed && fromJson(json, settings)) || statedSplitter(json);
  }
  if (!isFollowed) {
    throw new EnvironmentError(
      `${checkpoint.name} needs ${stated}, which dialeval lacks: use a model with a tokenizer.json`,
    );
  }
  return fromVocabularyFiles(checkpoint, settings);
}

function fromJson(json: TokenizerJson, settings: TokenizerSettings): Splitter | Promise<Splitter> | undefined {
  const { model, normalizer, pre_tokenizer: preTokenizer } = json;
  const { vocab, merges } = model;
  if (Array.isArray(vocab)) {
    const charsmap = (normalizer?.normalizers ?? [normalizer]).find((step) => step?.precompiled_charsmap);
    if (!charsmap) return undefined;
    const isControl = (piece: string): boolean =>
      /^<(\/?s|unk|pad|mask|0x..)>$|^\[(CLS|SEP|UNK|PAD|MASK)]$/.test(piece);
    return unigramSplitter(
      {
        pieces: vocab.map(([piece, score]) => [piece, isControl(piece) ? undefined : score]),
        unknownId: model.unk_id ?? 0,
        byteFallback: model.byte_fallback ?? false,
        charsmap: Buffer.from(charsmap.precompiled_charsmap!, 'base64'),
        addDummyPrefix: true,
        removeExtraWhitespaces: true,
      },
      normalizer?.normalizers?.some((step) => step.type === 'Lowercase') ?? false,
    );
  }
  if (merges) return preTokenizer?.type === 'ByteLevel' && !normalizer ? byteLevelSplitter(vocab, merges) : undefined;
  if (normalizer?.type !== 'BertNormalizer') return undefined;
  return wordPieceSplitter(vocab, settings, settings.do_lower_case ?? normalizer.lowercase ?? true);
}

async function fromVocabularyFiles(checkpoint: Checkpoint, settings: TokenizerSettings): Promise<Splitter> {
  const linesOf = async (file: string): Promise<string[]> =>
    readModelText(await checkpoint.path(file))
      .replace(/\r?\n$/, '')
      .split(/\r?\n/);
  if (checkpoint.has('merges.txt')) {
    const merges = (await linesOf('merges.txt')).filter((line) => !line.startsWith('#version'));
    return byteLevelSplitter(readModelJson(await checkpoint.path('vocab.json')), merges);
  }
  const modelFile = SENTENCEPIECE_FILES.find((file) => checkpoint.has(file));
  if (modelFile) {
    const { readSentencePiece, withFairseqIds } = await import('./sentencepiece.js');
    const model = readSentencePiece(await checkpoint.path(modelFile));
    return modelFile === 'spm.model'
      ? unigramSplitter(model, settings.do_lower_case ?? false)
      : unigramSplitter(withFairseqIds(model), false);
  }
  const vocab = Object.fromEntries((await linesOf('vocab.txt')).map((token, id) => [token, id]));
  return wordPieceSplitter(vocab, settings, settings.do_lower_case ?? true);
}

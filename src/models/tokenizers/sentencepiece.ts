import { readFileSync } from 'node:fs';
import protobuf from 'protobufjs';
import { EnvironmentError } from '../../errors.js';
import { readModelFile } from '../model-file.js';
import type { UnigramModel } from './unigram.js';

/** The fields of `sentencepiece_model.proto` that decide how text is split. */
const SCHEMA = `
  syntax = "proto2";
  message Piece { optional string piece = 1; optional float score = 2; optional int32 type = 3 [default = 1]; }
  message Trainer { optional int32 model_type = 3 [default = 1]; optional bool byte_fallback = 35; }
  message Normalizer {
    optional bytes charsmap = 2;
    optional bool add_dummy_prefix = 3 [default = true];
    optional bool remove_extra_whitespaces = 4 [default = true];
  }
  message Model { repeated Piece pieces = 1; required Trainer trainer = 2; required Normalizer normalizer = 3; }`;

interface ModelProto {
  pieces: { piece: string; score: number; type: number }[];
  trainer: { modelType: number; byteFallback: boolean };
  normalizer: { charsmap: Uint8Array; addDummyPrefix: boolean; removeExtraWhitespaces: boolean };
}

const UNIGRAM = 1;
const [NORMAL, UNKNOWN, USER_DEFINED] = [1, 2, 4];

export function readSentencePiece(path: string): UnigramModel {
  const { pieces, trainer, normalizer } = readModelFile(
    path,
    () => protobuf.parse(SCHEMA).root.lookupType('Model').decode(readFileSync(path)) as unknown as ModelProto,
  );
  if (trainer.modelType !== UNIGRAM) {
    throw new EnvironmentError(`${path} is not a unigram model: save a tokenizer.json beside it`);
  }
  return {
    pieces: pieces.map((piece) => [piece.piece, scoreOf(piece)]),
    unknownId: pieces.findIndex(({ type }) => type === UNKNOWN),
    byteFallback: trainer.byteFallback,
    charsmap: Buffer.from(normalizer.charsmap),
    addDummyPrefix: normalizer.addDummyPrefix,
    removeExtraWhitespaces: normalizer.removeExtraWhitespaces,
  };
}

/** A user's own pieces get a bonus by their length, which puts them before any ordinary piece. */
function scoreOf({ piece, score, type }: ModelProto['pieces'][number]): number | undefined {
  if (type === USER_DEFINED) return 0.1 * (Buffer.byteLength(piece) - 1);
  return type === NORMAL ? score : undefined;
}

/** XLM-R numbers the pieces as fairseq does: its own four tokens in place of the first three, and the mask last. */
export function withFairseqIds(model: UnigramModel): UnigramModel {
  const unscored = (...tokens: string[]): [string, undefined][] => tokens.map((token) => [token, undefined]);
  const pieces = [...unscored('<s>', '<pad>', '</s>', '<unk>'), ...model.pieces.slice(3), ...unscored('<mask>')];
  return { ...model, pieces, unknownId: 3 };
}

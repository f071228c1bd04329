import { readFileSync } from 'node:fs';
import { packagePath } from '../../package.js';
import type { ModelConfig } from '../model-file.js';

export interface PinnedFile {
  readonly size: number;
  readonly sha256: string;
  /** The Hub's checksum, which names the file in the cache. */
  readonly etag: string;
}

/** A model whose files are known in advance, so that its scores stay the same whatever happens on the Hub. */
export interface Pin {
  readonly repository: string;
  /** Where the files were seen. Only their digests are trusted: a mirror may number its commits differently. */
  readonly commit: string;
  readonly license: string;
  readonly config: ModelConfig;
  readonly files: Readonly<Record<string, PinnedFile>>;
}

/** Written by `training/pin_checkpoints.py`. */
export const PINS = JSON.parse(readFileSync(packagePath('weights/pinned-checkpoints.json'), 'utf8')) as readonly Pin[];

/** Repositories whose name means the same with or without its owner. */
const WELL_KNOWN = [
  ...PINS.map((pin) => pin.repository),
  'distilbert/distilroberta-base',
  'distilbert/distilbert-base-multilingual-cased',
  'FacebookAI/roberta-large-mnli',
  'FacebookAI/xlm-roberta-large',
  'google-bert/bert-base-cased',
  'google-bert/bert-base-chinese',
  'google-bert/bert-large-uncased',
  ...['base', 'base-mnli', 'large', 'large-mnli', 'xlarge', 'xlarge-mnli'].map((size) => `microsoft/deberta-${size}`),
  ...['', '-D12', '-D6', '-D3'].map((depth) => `lucadiliello/BLEURT-20${depth}`),
];

function withoutOwner(repository: string): string {
  return repository.slice(repository.indexOf('/') + 1);
}

/** The repository that a name stands for. The Hub ignores case. */
export function repositoryOf(name: string): string {
  const matches = (known: string): boolean => known.toLowerCase() === name.toLowerCase();
  return WELL_KNOWN.find((known) => matches(known) || matches(withoutOwner(known))) ?? name;
}

export function shortName(repository: string): string {
  return WELL_KNOWN.includes(repository) ? withoutOwner(repository) : repository;
}

export function pinOf(name: string): Pin | undefined {
  const repository = repositoryOf(name);
  return PINS.find((pin) => pin.repository === repository);
}

import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { EnvironmentError, InputError } from '../errors.js';
import { chooseFiles, type WeightFormat, weightsAmong } from './checkpoint-files.js';
import { type Pin, pinOf, PINS, repositoryOf, shortName } from './hub/pins.js';
import { filesOfRepository, type HubAccess, pinnedFiles } from './hub/repository.js';
import { filesOfFolder, type FindFile, type ModelConfig, type ModelFile, readModelJson } from './model-file.js';
import { readSafetensors } from './safetensors.js';
import type { Tensor, Tensors } from './tensors.js';

/** A model's files, from the Hub or a folder. Its weights are fetched and opened only when they are asked for. */
export interface Checkpoint {
  /** Well-known models go without their owner, and so does a folder that holds the files of a pinned one. */
  readonly name: string;
  /** Of the config, the tokenizer and the weights. */
  readonly digest: string;
  readonly config: ModelConfig;
  readonly format: WeightFormat;
  readonly weightFiles: readonly string[];
  /** All that the digest covers, by name. */
  readonly files: ReadonlyMap<string, ModelFile>;
  has(file: string): boolean;
  path(file: string): Promise<string>;
  /** By their names within the base model, such as `embeddings.LayerNorm.weight`. */
  tensors(): Promise<Tensors>;
}

const HUB_NAME = /^(\w[\w.-]*(?:\/\w[\w.-]*)?)(?:@(\w[\w.-]*(?:\/\w[\w.-]*)*))?$/;

const resolved = new WeakMap<HubAccess, Map<string, Promise<Checkpoint>>>();

/**
 * Finds a model by its folder, or by its Hub name with an optional `@revision`, once per run. A pinned model costs no
 * request and no hashing.
 */
export function resolveCheckpoint(model: string, access: HubAccess): Promise<Checkpoint> {
  const known = resolved.get(access) ?? new Map<string, Promise<Checkpoint>>();
  const key = pinOf(model)?.repository ?? model;
  const checkpoint = known.get(key) ?? locate(model, access);
  resolved.set(access, known.set(key, checkpoint));
  return checkpoint;
}

async function locate(model: string, access: HubAccess): Promise<Checkpoint> {
  const folder = resolve(model.replace(/^~(?=[\\/])/, homedir()));
  const pin = pinOf(model);
  if (pin) {
    if (existsSync(resolve(folder, 'config.json'))) {
      access.observer.note(`${model} is the model on the Hub. For the folder of that name, write ./${model}.`);
    }
    return checkpointOf(shortName(pin.repository), digestOfPin(pin), pin.config, pinnedFiles(pin, access));
  }
  if (existsSync(folder)) {
    if (!statSync(folder).isDirectory()) throw new InputError(`${model} is a file: name the checkpoint's folder`);
    return open(basename(folder), filesOfFolder(folder), (problem) => `${model} has ${problem}`);
  }
  const [, name, revision] = HUB_NAME.exec(model) ?? [];
  if (!name) throw new InputError(`"${model}" is neither a folder nor a Hub name such as FacebookAI/roberta-base`);
  const repository = repositoryOf(name);
  const { find, describeLack } = await filesOfRepository(repository, revision ?? 'main', access);
  return open(shortName(repository), find, describeLack);
}

async function open(name: string, find: FindFile, describeLack: (problem: string) => string): Promise<Checkpoint> {
  const files = await chooseFiles(find, describeLack);
  const configPath = await files.get('config.json')!.path();
  const config = readModelJson<ModelConfig>(configPath);
  if (typeof config.model_type !== 'string') {
    throw new EnvironmentError(`${configPath} has no "model_type": add it, as in "model_type": "bert"`);
  }
  const hashes: [string, string][] = [];
  for (const [fileName, file] of files) hashes.push([fileName, await file.sha256()]);
  const digest = digestOf(hashes);
  const pin = PINS.find((candidate) => digestOfPin(candidate) === digest);
  return checkpointOf(pin ? shortName(pin.repository) : name, digest, config, files);
}

export function digestOfPin(pin: Pin): string {
  return digestOf(Object.entries(pin.files).map(([name, { sha256 }]) => [name, sha256]));
}

function digestOf(hashes: readonly (readonly [string, string])[]): string {
  const lines = hashes.map(([name, sha256]) => `${name} ${sha256}\n`).sort();
  return createHash('sha256').update(lines.join('')).digest('hex').slice(0, 16);
}

function checkpointOf(
  name: string,
  digest: string,
  config: ModelConfig,
  files: ReadonlyMap<string, ModelFile>,
): Checkpoint {
  let tensors: Promise<Tensors> | undefined;
  const checkpoint: Checkpoint = {
    name,
    digest,
    config,
    ...weightsAmong([...files.keys()]),
    files,
    has: (file) => files.has(file),
    path: (file) => files.get(file)?.path() ?? Promise.reject(new EnvironmentError(`${name} has no ${file}`)),
    tensors: () => (tensors ??= readTensors(checkpoint)),
  };
  return checkpoint;
}

/** What a task's wrapper calls its base model, where that is not the model type. */
const BASE_NAMES: Partial<Record<string, string>> = {
  'xlm-roberta': 'roberta',
  'deberta-v2': 'deberta',
  gpt2: 'transformer',
};

async function readTensors(checkpoint: Checkpoint): Promise<Tensors> {
  const { name, config, format } = checkpoint;
  if (format === 'onnx') {
    throw new EnvironmentError(`${name} is an ONNX export: this needs its model.safetensors or pytorch_model.bin`);
  }
  const prefix = `${BASE_NAMES[config.model_type] ?? config.model_type}.`;
  const tensors = new Map<string, Tensor>();
  for (const file of checkpoint.weightFiles) {
    const path = await checkpoint.path(file);
    const stored =
      format === 'pytorch' ? await (await import('./pytorch.js')).readPytorch(path) : readSafetensors(path);
    for (const [storedName, tensor] of stored) {
      const bare = storedName.startsWith(prefix) ? storedName.slice(prefix.length) : storedName;
      tensors.set(bare.replace(/\.gamma$/, '.weight').replace(/\.beta$/, '.bias'), tensor);
    }
  }
  return tensors;
}

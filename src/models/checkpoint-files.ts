import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { EnvironmentError } from '../errors.js';
import { damaged, readModelJson, type FindFile, type ModelFile } from './model-file.js';

export type WeightFormat = 'safetensors' | 'pytorch' | 'onnx';

export const SENTENCEPIECE_FILES = ['sentencepiece.bpe.model', 'spm.model'];

/** The first that a checkpoint has whole is used. */
const VOCABULARIES = [
  ['tokenizer.json'],
  ['vocab.json', 'merges.txt'],
  ...SENTENCEPIECE_FILES.map((name) => [name]),
  ['vocab.txt'],
];
const WEIGHTS = [
  'model.safetensors',
  'model.safetensors.index.json',
  'pytorch_model.bin',
  'pytorch_model.bin.index.json',
  'model.onnx',
  'onnx/model.onnx',
].map((name) => [name]);
const TOKENIZER_SETTINGS = ['tokenizer_config.json', 'special_tokens_map.json', 'added_tokens.json'];

/** ONNX is first, since a graph's external data may have any ending. */
const FORMATS: readonly [WeightFormat, RegExp][] = [
  ['onnx', /\.onnx$/],
  ['safetensors', /\.safetensors$/],
  ['pytorch', /\.bin$/],
];

/** The files that decide a checkpoint's outputs, by name, with the weights last. `describeLack` words "no config.json" for the user. */
export async function chooseFiles(
  find: FindFile,
  describeLack: (problem: string) => string,
): Promise<Map<string, ModelFile>> {
  const files = new Map<string, ModelFile>();
  const take = async (names: readonly string[]): Promise<boolean> => {
    const found = await Promise.all(names.map(find));
    if (!found.every((file) => file !== undefined)) return false;
    found.forEach((file, index) => files.set(names[index], file));
    return true;
  };
  const takeFirst = async (choices: readonly string[][], lack: string): Promise<string> => {
    for (const names of choices) if (await take(names)) return names[0];
    throw new EnvironmentError(describeLack(lack));
  };

  await takeFirst([['config.json']], 'no config.json');
  await takeFirst(VOCABULARIES, `no tokenizer (${VOCABULARIES.map((names) => names.join(' with ')).join(', or ')})`);
  for (const name of TOKENIZER_SETTINGS) await take([name]);
  const weights = await takeFirst(WEIGHTS, 'no weights (model.safetensors or pytorch_model.bin)');
  const partsOf = weights.endsWith('.onnx') ? externalDataOf : weights.endsWith('.index.json') ? shardsOf : undefined;
  for (const part of partsOf?.(await files.get(weights)!.path()) ?? []) {
    await takeFirst([[posix.join(posix.dirname(weights), part)]], `no ${part}, which ${weights} lists`);
  }
  return files;
}

function shardsOf(indexPath: string): string[] {
  const { weight_map: places } = readModelJson<{ weight_map?: Record<string, string> }>(indexPath);
  const shards = [...new Set(Object.values(places ?? {}))];
  if (shards.length === 0 || !shards.every((shard) => /^\w[\w.-]*\.(safetensors|bin)$/.test(shard))) {
    throw damaged(indexPath, 'its "weight_map" has to name weight files beside it');
  }
  return shards;
}

/** How protobuf starts a tensor's `location` entry. Its length and the file's name follow. */
const LOCATION = Buffer.from('\n\x08location\x12', 'latin1');

/** The files in which an ONNX graph keeps its weights. Exporters name them in many ways. */
function externalDataOf(graphPath: string): string[] {
  const graph = readFileSync(graphPath);
  const names = new Set<string>();
  for (let at = graph.indexOf(LOCATION); at >= 0; at = graph.indexOf(LOCATION, at + 1)) {
    const start = at + LOCATION.length + 1;
    names.add(graph.toString('utf8', start, start + graph[start - 1]));
  }
  if (![...names].every((name) => /^\w[\w.:-]*$/.test(name)))
    throw damaged(graphPath, 'its weights have to be in files beside it');
  return [...names];
}

/** The weights among the files that `chooseFiles` gave. */
export function weightsAmong(files: readonly string[]): { format: WeightFormat; weightFiles: string[] } {
  return FORMATS.map(([format, ending]) => ({ format, weightFiles: files.filter((name) => ending.test(name)) })).find(
    ({ weightFiles }) => weightFiles.length > 0,
  )!;
}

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

const FORMATS: readonly [WeightFormat, RegExp][] = [
  ['safetensors', /\.safetensors$/],
  ['pytorch', /\.bin$/],
  ['onnx', /\.onnx$/],
];

/** The files that decide a checkpoint's outputs, by name. `describeLack` words "no config.json" for the user. */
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
  if (weights.endsWith('.onnx')) await take([`${weights}_data`]);
  if (weights.endsWith('.index.json')) {
    for (const shard of shardsOf(await files.get(weights)!.path())) {
      await takeFirst([[shard]], `no ${shard}, which ${weights} lists`);
    }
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

/** The weights among the files that `chooseFiles` gave. */
export function weightsAmong(files: readonly string[]): { format: WeightFormat; weightFiles: string[] } {
  return FORMATS.map(([format, ending]) => ({ format, weightFiles: files.filter((name) => ending.test(name)) })).find(
    ({ weightFiles }) => weightFiles.length > 0,
  )!;
}

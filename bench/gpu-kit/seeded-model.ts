import { appendFileSync, copyFileSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { seededRandom } from '../../src/stats/random.js';
import type { Checkpoint } from '../../src/models/checkpoint.js';
import type { Adapter } from '../../src/models/encoder/network.js';
import { elementCount, readRange, type Tensor } from '../../src/models/tensors.js';

export interface ModelSize {
  readonly hidden: number;
  readonly heads: number;
  readonly layers: number;
  readonly vocabulary: number;
  /** In tokens. */
  readonly longestText: number;
}

/** `real` is the size of roberta-base. `small` is for a software device, which reads a few tokens a second at that size. */
export const MODEL_SIZES = {
  real: { hidden: 768, heads: 12, layers: 12, vocabulary: 50265, longestText: 512 },
  small: { hidden: 32, heads: 2, layers: 3, vocabulary: 500, longestText: 70 },
} satisfies Record<string, ModelSize>;

const SPECIAL_TOKENS = ['[UNK]', '[PAD]', '[CLS]', '[SEP]', '[MASK]'];
const POSITIONS = 514;
const ADAPTER_RANK = 16;
/** The number of places in the noise at which a tensor may start. */
const STARTS = 4096;

/**
 * Checkpoints of any architecture whose weights are seeded noise, so that a device can be checked with no download. A
 * tensor is made up when a graph asks for it: its shape follows from its name, and its values are a stretch of one file.
 */
export class SeededModel {
  private readonly weightsFile: string;
  private readonly vocabularyFile: string;

  /** Writes its two files into `folder`. The weights are a row of indices, a row of scales near 1, and then the noise. */
  constructor(
    readonly size: ModelSize,
    folder: string,
  ) {
    const { hidden, vocabulary } = size;
    const random = seededRandom(0);
    const values = new Float32Array(hidden * (2 + Math.max(vocabulary, POSITIONS, 4 * hidden) + STARTS));
    // With this spread, a linear map keeps states about as large as they were.
    for (let place = 0; place < values.length; place++) values[place] = (2 * random() - 1) * Math.sqrt(3 / hidden);
    for (let place = hidden; place < 2 * hidden; place++) values[place] += 1;
    new Int32Array(values.buffer).set(Array.from({ length: hidden }, (_, place) => hidden - 1 - place));
    const words = Array.from({ length: vocabulary }, (_, id) => SPECIAL_TOKENS[id] ?? `w${id}`);
    this.weightsFile = join(realpathSync(folder), `weights-${hidden}`);
    this.vocabularyFile = join(folder, `vocabulary-${hidden}.txt`);
    writeFileSync(this.weightsFile, values);
    writeFileSync(this.vocabularyFile, words.join('\n'));
  }

  /** A text that is this many tokens long, with the opening and closing ones. */
  text(tokens: number, random: () => number): string {
    const first = SPECIAL_TOKENS.length;
    const word = (): string => `w${first + Math.floor(random() * (this.size.vocabulary - first))}`;
    return Array.from({ length: tokens - 2 }, word).join(' ');
  }

  checkpoint(modelType: string): Checkpoint {
    const { hidden, heads, layers, vocabulary } = this.size;
    const all = (value: number, ...fields: string[]): object => Object.fromEntries(fields.map((name) => [name, value]));
    const config = {
      model_type: modelType,
      ...all(hidden, 'hidden_size', 'embedding_size', 'dim', 'n_embd'),
      ...all(heads, 'num_attention_heads', 'n_heads', 'n_head'),
      ...all(layers, 'num_hidden_layers', 'n_layers', 'n_layer'),
      vocab_size: vocabulary,
      max_position_embeddings: POSITIONS,
      bos_token_id: SPECIAL_TOKENS.indexOf('[CLS]'),
      // The rest are the usual settings of DeBERTa.
      relative_attention: true,
      pos_att_type: 'c2p|p2c',
      position_biased_input: false,
      share_att_key: true,
      norm_rel_ebd: 'layer_norm',
    };
    const known = new Map<string, Tensor>();
    const get = (name: string): Tensor => {
      if (!known.has(name)) known.set(name, this.tensor(name, this.shapeOf(name), known.size));
      return known.get(name)!;
    };
    return {
      name: `seeded ${modelType}`,
      digest: `${modelType}-${hidden}`,
      config,
      format: 'safetensors',
      weightFiles: [],
      files: new Map(),
      has: (file) => file === 'vocab.txt',
      path: () => Promise.resolve(this.vocabularyFile),
      tensors: () => Promise.resolve(Object.assign(new Map<string, Tensor>(), { get, has: () => true })),
    };
  }

  /** Writes a BERT checkpoint that both `dialeval score` and transformers load. */
  save(folder: string): void {
    const { hidden, layers } = this.size;
    const inLayer = [
      ...['query', 'key', 'value'].map((part) => `attention.self.${part}`),
      ...['attention.output', 'output'].flatMap((part) => [`${part}.dense`, `${part}.LayerNorm`]),
      'intermediate.dense',
    ];
    const modules = Array.from({ length: layers }, (_, layer) =>
      inLayer.map((part) => `encoder.layer.${layer}.${part}`),
    );
    const names = [
      ...['word', 'position', 'token_type'].map((table) => `embeddings.${table}_embeddings.weight`),
      ...['embeddings.LayerNorm', ...modules.flat()].flatMap((module) => [`${module}.weight`, `${module}.bias`]),
    ];
    const tensors = names.map((name, place) => this.tensor(name, this.shapeOf(name), place));
    let end = 0;
    const entries = tensors.map(({ dtype, shape, length }, place) => [
      names[place],
      { dtype, shape, data_offsets: [end, (end += length)] },
    ]);
    const index = JSON.stringify({ __metadata__: { format: 'pt' }, ...Object.fromEntries(entries) });
    const header = index.padEnd(8 * Math.ceil(index.length / 8));
    const weights = join(folder, 'model.safetensors');
    mkdirSync(folder);
    writeFileSync(weights, BigUint64Array.of(BigInt(header.length)));
    appendFileSync(weights, header);
    for (const { offset, length } of tensors) appendFileSync(weights, readRange(this.weightsFile, offset, length));
    const config = { ...this.checkpoint('bert').config, intermediate_size: 4 * hidden, type_vocab_size: hidden };
    writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
    writeFileSync(join(folder, 'tokenizer_config.json'), JSON.stringify({ model_max_length: POSITIONS - 2 }));
    copyFileSync(this.vocabularyFile, join(folder, 'vocab.txt'));
  }

  /** Reorders and adapts the values of BERT's last layer, as the shipped predictors prune and adapt theirs. */
  adapter(): Adapter & { firstLayer: number } {
    const { hidden, layers } = this.size;
    const module = `encoder.layer.${layers - 1}.attention.self.value`;
    const tensors = new Map<string, Tensor>([
      [`${module}.lora_A`, this.tensor('lora_A', [ADAPTER_RANK, hidden], 1)],
      [`${module}.lora_B`, this.tensor('lora_B', [hidden, ADAPTER_RANK], 2)],
      [`${module}.kept_outputs`, { ...this.tensor('', [hidden], 0), dtype: 'I32', offset: 0 }],
    ]);
    return { tensors, scale: 1, firstLayer: layers - 1 };
  }

  private shapeOf(name: string): number[] {
    const { hidden, vocabulary } = this.size;
    const shapes: [RegExp, outputs: number, inputs: number][] = [
      [/word_embeddings|wte|lm_head/, vocabulary, hidden],
      [/position_embeddings|rel_embeddings|wpe/, POSITIONS, hidden],
      [/in_proj|c_attn/, 3 * hidden, hidden],
      [/intermediate|lin1|c_fc/, 4 * hidden, hidden],
      [/\d\.output\.dense|lin2|mlp\.c_proj/, hidden, 4 * hidden],
    ];
    const [, outputs, inputs] = shapes.find(([pattern]) => pattern.test(name)) ?? [null, hidden, hidden];
    if (name.endsWith('bias') || isScale(name)) return [outputs];
    // GPT-2 keeps its weights the other way round.
    return name.includes('.c_') ? [inputs, outputs] : [outputs, inputs];
  }

  private tensor(name: string, shape: number[], count: number): Tensor {
    const row = isScale(name) ? 1 : 2 + ((count * 1031) % STARTS);
    const offset = 4 * row * this.size.hidden;
    return { dtype: 'F32', shape, file: this.weightsFile, offset, length: 4 * elementCount(shape) };
  }
}

/** Whether a tensor is the scale of a layer normalisation. */
function isScale(name: string): boolean {
  return /(norm|ln_\w)\.weight$/i.test(name);
}

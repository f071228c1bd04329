/**
 * BERTScore (Zhang et al. 2020), as the bert-score package's Python API. Each token of the response is matched with
 * the reference token whose state at one layer of an encoder has the highest cosine: precision is the weighted mean
 * of those cosines, recall the same from the reference's side, and F1 their harmonic mean. Above a turn, the mean.
 */
import { describeLocation, InputError } from '../errors.js';
import { locationOf, type Turn } from '../hierarchy/levels.js';
import { layersOf } from '../models/architectures/index.js';
import { resolveCheckpoint } from '../models/checkpoint.js';
import { readComparison, similaritySignal } from '../models/encoder/similarity.js';
import type { Signal, SignatureFields, Texts } from '../models/signal.js';
import { MODELS_WITH_BASELINES, usualSetting } from './bertscore-models.js';
import { defineMetric, type Environment, meanOfTurns, type Metric } from './metric.js';
import { flagOption, integerOption, type OptionSpecs, textOption } from './options.js';

type Options = {
  model: string;
  layer: number | null;
  idf: boolean;
  rescale: boolean;
  lowercase: boolean;
  prefix_space: boolean | null;
};

const OPTIONS: OptionSpecs<Options> = {
  model: textOption('the encoder', 'roberta-base', 'a name on the Hub or a folder'),
  layer: integerOption("the layer whose states are matched; by default bert-score's for the model", null, 0),
  idf: flagOption('weigh tokens by their inverse frequency in all the references', false),
  rescale: flagOption("rescale so that unrelated English sentences score about 0, by bert-score's baselines", false),
  lowercase: flagOption('lower-case both sides first', false),
  prefix_space: flagOption('put a space before each text; by default for RoBERTa models', null),
};

const MARKER = /<(?:\/?s|unk|pad|mask|\|endoftext\|)>|\[(?:CLS|SEP|UNK|PAD|MASK)\]/;

interface Setup {
  signal: Signal;
  signature: SignatureFields;
  baseline: readonly number[];
  notes: string[];
}

async function setUp(options: Options, { runtime, allTurns }: Environment): Promise<Setup> {
  const checkpoint = await resolveCheckpoint(options.model, runtime);
  const { name, digest, config } = checkpoint;
  const layers = layersOf(checkpoint);
  const usual = usualSetting(name, layers);
  const layer = options.layer ?? usual?.layer ?? layers;
  if (layer > layers) throw new InputError(`bertscore.layer must be at most ${layers} for ${name}, not ${layer}`);
  const baseline = !options.rescale ? [0, 0, 0] : layer === usual?.layer ? usual.baseline : undefined;
  if (!baseline) {
    const remedy = usual ? `use layer ${usual.layer}` : `use one of ${MODELS_WITH_BASELINES.join(', ')}`;
    throw new InputError(`bertscore.rescale has no baseline for layer ${layer} of ${name}: leave it off, or ${remedy}`);
  }
  const prefixSpace = options.prefix_space ?? config.model_type === 'roberta';
  const idfCorpus = options.idf ? allTurns.flatMap((turn) => turn.references) : undefined;
  const signal = similaritySignal({ checkpoint, layer, prefixSpace, lowercase: options.lowercase, idfCorpus });
  const corpus: SignatureFields = options.idf ? { idf_corpus: signal.signature.idf } : {};
  const guess = `BERTScore knows no usual layer for ${name}, so it reads the last, ${layer} (--set bertscore.layer=N).`;
  return {
    signal,
    signature: { model: name, weights: digest, layer, prefix_space: prefixSpace, ...corpus },
    baseline,
    notes: options.layer === null && !usual ? [guess] : [],
  };
}

const textsOf = (turn: Turn): Texts => [turn.response, ...turn.references];

function noteOn(turns: readonly Turn[], what: string): string[] {
  if (turns.length === 0) return [];
  const count = turns.length === 1 ? '1 turn has' : `${turns.length} turns have`;
  return [`BERTScore: ${count} ${what} (first at ${describeLocation(locationOf(turns[0]))}).`];
}

/** `part` is the place of the score among precision, recall and F1. */
function bertscore(id: string, part: number, description: string): Metric {
  return defineMetric<Options>({
    id,
    version: 1,
    description,
    kind: 'sums',
    family: 'bertscore',
    options: OPTIONS,
    range: ({ rescale }) => [rescale ? -Infinity : -1, 1],
    direction: () => 'higher',
    requires: () => ['reference'],
    models: { usedBy: 'bertscore', needed: ({ model }) => [model], alternatives: MODELS_WITH_BASELINES },
    async prepare(options, environment) {
      const key = `bertscore ${JSON.stringify(options)}`;
      const { signal, signature, baseline, notes } = await environment.shared(key, () => setUp(options, environment));
      const blanks: Turn[] = [];
      const cut: Turn[] = [];
      return {
        signature,
        needs: [{ signal, inputs: (turn) => [textsOf(turn)] }],
        measure(turn, read) {
          const { scores, blank, truncated } = readComparison(read(signal, textsOf(turn)));
          if (!scores) return 'zero_weights';
          if (blank) blanks.push(turn);
          if (truncated) cut.push(turn);
          return [(scores[part] - baseline[part]) / (1 - baseline[part]), 1, Number(blank), Number(truncated)];
        },
        notes,
        notesOn: (turns) => [
          ...noteOn(
            blanks,
            `a blank response or reference, which scores 0${options.rescale ? ' before rescaling' : ''}`,
          ),
          ...noteOn(cut, "a text longer than the model's limit, whose end was cut off"),
          ...noteOn(
            turns.filter((turn) => turn.references.length && textsOf(turn).some((text) => MARKER.test(text))),
            "a model's marker, such as <unk> or </s>, left in a text and scored as part of it",
          ),
        ],
      };
    },
    value: meanOfTurns,
    details: ([, , blank, truncated]) => ({ blank, truncated }),
  });
}

export const BERTSCORE_METRICS: readonly Metric[] = [
  bertscore('bertscore', 2, 'BERTScore F1: how closely the meaning of the words matches the reference'),
  bertscore('bertscore_p', 0, 'BERTScore precision: how much of the response is found in the reference'),
  bertscore('bertscore_r', 1, 'BERTScore recall: how much of the reference is found in the response'),
];

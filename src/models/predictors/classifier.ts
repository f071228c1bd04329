/** A user's sequence classifier, from safetensors or an ONNX export. */
import { InputError } from '../../errors.js';
import type { Checkpoint } from '../checkpoint.js';
import { classifierHead } from '../encoder/readout.js';
import { pooledSignal } from '../quality/pooled.js';
import type { Signal } from '../signal.js';
import type { Encoding, Tokenizer } from '../tokenizer.js';
import { exportedLogits } from './exported.js';

/** The tokens that two windows share, so that a phrase at the end of one is whole in the next. */
const OVERLAP = 32;

/** One label of a classifier. */
export interface LabelReader {
  readonly signal: Signal;
  readonly label: string;
  /** The label's highest probability in any window of a text, from the signal's numbers. */
  readonly probability: (numbers: readonly number[]) => number;
}

/** transformers leaves `id2label` out where it is the default, of two labels. */
export function labelsOf({ config }: Checkpoint): string[] {
  const names = Object.values(config.id2label ?? {}).map(String);
  const count = typeof config.num_labels === 'number' ? config.num_labels : 2;
  return names.length > 0 ? names : Array.from({ length: count }, (_, id) => `LABEL_${id}`);
}

export const sigmoid = (logit: number): number => 1 / (1 + Math.exp(-logit));

export function softmax(logits: readonly number[]): number[] {
  return logits.map((own) => 1 / logits.reduce((sum, logit) => sum + Math.exp(logit - own), 0));
}

/** Splits `MODEL:LABEL`. The colon of a Windows drive is not taken for that one. */
export function splitLabel(given: string): { model: string; label: string | undefined } {
  const [, model = given, label] = /^(.{2,}?):(?![\\/])(.+)$/.exec(given) ?? [];
  return { model, label };
}

/** As in transformers, labels exclude each other unless the config says otherwise or there is only one. */
export function labelReader(checkpoint: Checkpoint, wanted: string | undefined): LabelReader {
  const { name, config } = checkpoint;
  const labels = labelsOf(checkpoint);
  if (config.problem_type === 'regression') throw new InputError(`${name} is a regressor, and gives no probability`);
  const place =
    wanted === undefined && labels.length === 1
      ? 0
      : labels.findIndex((label) => label.toLowerCase() === wanted?.toLowerCase());
  if (place < 0) {
    throw new InputError(
      `${name} has the labels ${labels.join(', ')}: name one after a colon, as in MODEL:${labels.at(-1)}`,
    );
  }
  const areIndependent = labels.length === 1 || config.problem_type === 'multi_label_classification';
  return {
    signal: windowLogits(checkpoint),
    label: labels[place],
    probability([width, ...logits]) {
      if (width !== labels.length) {
        throw new InputError(
          `${name} has ${width} outputs, but its config.json names ${labels.length}: correct "id2label"`,
        );
      }
      let highest = 0;
      for (let start = 0; start < logits.length; start += width) {
        const window = logits.slice(start, start + width);
        highest = Math.max(highest, areIndependent ? sigmoid(window[place]) : softmax(window)[place]);
      }
      return highest;
    },
  };
}

/** The number of labels, and then the logits of each window of a text. */
function windowLogits(checkpoint: Checkpoint): Signal {
  const finish = (windows: number[][]): number[] => [windows[0].length, ...windows.flat()];
  if (checkpoint.format === 'onnx')
    return exportedLogits(checkpoint, { head: 'exported windows', frame: windowsOf, finish });
  return pooledSignal({
    checkpoint,
    signature: { head: 'windows' },
    frame: ([text], tokenizer) => windowsOf(text, tokenizer).map(({ ids }) => [ids]),
    head: classifierHead(checkpoint),
    finish,
  });
}

function windowsOf(text: string, tokenizer: Tokenizer): Encoding[] {
  return tokenizer
    .windows(text.trim(), tokenizer.limit, OVERLAP)
    .map((ids) => ({ ids, segments: ids.map(() => 0), truncated: false }));
}

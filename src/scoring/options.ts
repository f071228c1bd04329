import type { Corpus } from '../hierarchy/levels.js';
import type { Resources } from '../metrics/metric.js';
import type { OptionValue } from '../metrics/options.js';
import type { Device, Precision } from '../models/signal.js';
import type { ReadOptions } from '../readers/read.js';

/** How input is read and scored. Each is a command-line flag in camel case, unless it says otherwise. */
export interface RunOptions extends ReadOptions, Resources {
  /** Ids, as a list or joined by commas. */
  metrics?: string | readonly string[];
  /** No flag: metrics that a command needs, whichever the user chose. */
  alsoMetrics?: readonly string[];
  /** No flag: lets a command refuse input that it cannot use, before any model runs. */
  checkInput?: (corpus: Corpus) => void;
  preset?: string;
  /** `metric.option=value`, or an object from `metric.option` to its value. */
  set?: string | readonly string[] | Readonly<Record<string, OptionValue>>;
  device?: Device;
  precision?: Precision;
  threads?: number;
  offline?: boolean;
  /** `false` is `--no-cache`. */
  cache?: boolean;
  noCache?: boolean;
  seed?: number;
  /** The number of dialogs to draw from each system. */
  sample?: number;
  /** `i/n`, with i from 1. */
  shard?: string;
  ignoreSignatures?: boolean;
}

export const DEFAULT_SEED = 0;

const RESOURCE_FLAGS = {
  signals: '--signals',
  predictor: '--predictor',
  emotionLexicon: '--emotion-lexicon',
  functionWords: '--function-words',
  lexicon: '--lexicon',
  precision: '--precision',
} satisfies Record<keyof Resources | 'precision', string>;

/** The flags among the options that can change a value without being a metric's own option. */
export function resourceFlags(options: RunOptions): string[] {
  return Object.entries(RESOURCE_FLAGS)
    .filter(([name]) => options[name as keyof typeof RESOURCE_FLAGS] !== undefined)
    .map(([, flag]) => flag);
}

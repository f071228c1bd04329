/** The options that several commands share. Each is a command-line flag in camel case, unless it says otherwise. */
import type { Plugin } from '../../metrics/custom.js';

/** How far one long step has come, such as a download or a model's pass over the texts. */
export interface Progress {
  label: string;
  done: number;
  total: number;
  /** What is counted, such as `turns`, `tokens` or `MB`. */
  unit: string;
}

/** What every call takes. */
export interface CallOptions {
  /** A JSON file of options. Those of the call replace its values, or add to them where a flag is repeatable. */
  config?: string;
  /** No flag. Called when a step starts, about ten times a second while it runs, and when it ends. */
  onProgress?: (progress: Progress) => void;
  /** No flag. Called once with each note, as it arises. */
  onNote?: (note: string) => void;
  /** No flag. Once it is aborted, the call rejects with its reason and writes no more files. */
  signal?: AbortSignal;
}

/** How a file is opened. */
export interface FileOptions {
  /** A file type or a layout, in place of the one that is detected. */
  inputFormat?: string;
  /** An encoding, such as `windows-1252`, in place of the one that is detected. */
  encoding?: string;
}

/** How the input is read. */
export interface InputOptions extends FileOptions {
  /** `ROLE=COLUMN` or `ROLE=PATH`, such as `response=reply` or `response=data.choices[0].text`. `ROLE=` says that no column has the role. */
  map?: readonly string[];
  /** Columns that rate the row's turn, or its dialog where the row is a whole one. */
  ratingColumns?: readonly string[];
  /** Columns of turn rows that rate the whole dialog. */
  dialogRatingColumns?: readonly string[];
  /** The speaker whose utterances are scored: a name, or `first` or `second` to speak in each dialog. */
  agentSpeaker?: string;
  /** A file of references: rows with an `id`, or one per line. */
  references?: string;
  /** A file of contexts, one per line. */
  contexts?: string;
  /** A file of ratings. */
  ratings?: string;
  /** The path to the list of rows inside a document, such as `data.results`. */
  rows?: string;
  /** Keeps reasoning and stop tokens in the responses. */
  raw?: boolean;
  /** Leaves out the rows that cannot be read, and counts them. */
  skipInvalid?: boolean;
}

/** How models are run. */
export interface ModelOptions {
  /** `auto` by default. */
  device?: 'auto' | 'cpu' | 'cuda' | 'webgpu';
  /** `fp32` by default. */
  precision?: 'fp32' | 'fp16' | 'int8';
  /** CPU threads; by default all that are allowed. */
  threads?: number;
  /** Uses only models that are already downloaded. */
  offline?: boolean;
  /** `false` neither reads nor fills the score cache. */
  cache?: boolean;
  /** The same as `cache: false`. */
  noCache?: boolean;
}

/** Which metrics are scored, and with what. */
export interface MetricOptions {
  /** Ids, as a list or joined by commas. */
  metrics?: string | readonly string[];
  /** A set of metrics and their options; `default` by default. */
  preset?: string;
  /** `metric.option=value`, or an object from `metric.option` to its value. */
  set?: string | readonly string[] | Readonly<Record<string, string | number | boolean | null>>;
  /** Metrics of your own: objects, or the paths of ES modules whose default export is one or a list of them. */
  plugin?: string | Plugin | readonly (string | Plugin)[];
  /** Whether predictions come from the models, as they do by default, or with the input. */
  signals?: 'model' | 'input';
  /** `NAME=MODEL`: a sequence classifier in place of one predictor. */
  predictor?: readonly string[];
  /** An emotion lexicon of your own. */
  emotionLexicon?: string;
  /** Function-word classes of your own. */
  functionWords?: string;
  /** `NAME=FILE`: a weighted lexicon, scored as `lexicon.NAME`. */
  lexicon?: readonly string[];
  /** `NAME=REGEX`: a pattern to look for in each reply, scored as `match.NAME`. */
  match?: readonly string[];
  /** `NAME=MODEL:LABEL`: the probability of a sequence classifier's label, scored as `classifier.NAME`. */
  classifier?: readonly string[];
  /** `NAME=FILE`: a question of your own for the judge, scored as `judge.NAME`. */
  rubric?: readonly string[];
}

/** The language model behind `judge.NAME`. Its key comes from `DIALEVAL_JUDGE_KEY` alone. */
export interface JudgeOptions {
  /** The base address of an OpenAI-compatible server; by default `DIALEVAL_JUDGE_URL`. */
  judgeUrl?: string;
  /** The model to ask for. */
  judgeModel?: string;
  /** Asks for a short reason, and keeps it as evidence. */
  judgeReasons?: boolean;
  /** Calls at once; 4 by default. */
  judgeConcurrency?: number;
  /** The deadline of each call, in seconds; 120 by default. */
  judgeTimeout?: number;
  /** The most tokens in an answer; 8192 by default if the model reasons. */
  judgeMaxTokens?: number;
  /** Refuses to start if more verdicts than this are not in the cache. */
  judgeMaxCalls?: number;
}

/** What every command that scores its input takes. */
export interface RunOptions extends CallOptions, InputOptions, MetricOptions, ModelOptions, JudgeOptions {
  /** The number of whole dialogs to draw from each system. */
  sample?: number;
  /** The seed of samples, intervals and tests; 0 by default. */
  seed?: number;
  /** Compares values even if they were made in different ways. */
  ignoreSignatures?: boolean;
}

/** Where a command's tables are saved. */
export interface SaveOptions {
  /** A folder to save them in, as Arrow. */
  out?: string;
  /** Saves them as Parquet too. */
  parquet?: boolean;
}

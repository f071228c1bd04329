/** The options of each command. The flags, their help, the checks on a call or a config file, and its schema come from here. */
import { PAIR_BY } from '../../analysis/significance/pairing.js';
import { LEVELS } from '../../hierarchy/levels.js';
import { DEVICES, PRECISIONS } from '../../models/signal.js';
import { FILE_TYPES } from '../../readers/containers/records.js';
import { INPUT_FORMATS } from '../../readers/read.js';
import { FORMATS } from '../../reports/formats/index.js';

export interface OptionSpec {
  readonly help: string;
  /** What the help calls the value. An option without one is a switch. */
  readonly value?: string;
  readonly short?: string;
  readonly heading?: string;
  readonly choices?: readonly string[];
  /** Makes the option a whole number, from this one up. */
  readonly least?: number;
  /**
   * Makes the option a list, and says what its items do to those of a config file: add to them, replace them all, or,
   * being `NAME=VALUE`, replace those of the same name.
   */
  readonly list?: 'adds' | 'replaces' | 'pairs';
  /** Splits one text into several items. */
  readonly separator?: RegExp;
}

export type OptionTable = Readonly<Record<string, OptionSpec>>;

export const flagOf = (option: string): string => `--${option.replace(/[A-Z]/g, '-$&').toLowerCase()}`;

const under = (heading: string, table: OptionTable): OptionTable =>
  Object.fromEntries(Object.entries(table).map(([name, spec]) => [name, { heading, ...spec }]));

const COMMA = /\s*,\s*/;

const CONFIG: OptionTable = {
  config: { value: 'file', list: 'adds', help: 'a JSON file of options, named in camel case' },
};

const QUIET = under('Output:', {
  quiet: { short: 'q', help: 'print no notes and no progress, only the result and any error' },
});

const FORMAT = under('Output:', {
  format: {
    short: 'f',
    value: 'format',
    choices: Object.keys(FORMATS),
    help: 'how to print the result (default: table)',
  },
  ...QUIET,
});

const SAVE = under('Output:', {
  out: { short: 'o', value: 'dir', help: 'save the tables in a folder, as Arrow' },
  parquet: { help: 'with --out, save them as Parquet too' },
});

const INPUT = under('Input:', {
  references: { value: 'file', help: 'references by id, or one per line; they win over those in the input' },
  contexts: {
    value: 'file',
    help: 'contexts, one per line with ||| between utterances, or the requests that the input answers',
  },
  ratings: { value: 'file', help: 'human ratings, joined by system and id, or by dialog and turn' },
  // A column's name may hold a comma, so only one before the next `ROLE=` separates.
  map: {
    value: 'role=column',
    list: 'pairs',
    separator: /,(?=\s*\w+=)/,
    help: 'the column or path for a role, as in response=reply or response=data.choices[0].text',
  },
  ratingColumns: { value: 'a,b', list: 'adds', separator: COMMA, help: 'columns that hold ratings' },
  dialogRatingColumns: {
    value: 'a,b',
    list: 'adds',
    separator: COMMA,
    help: 'columns of turn rows that rate the whole dialog',
  },
  agentSpeaker: { value: 'name', help: 'the speaker to score: a name, first or second' },
  inputFormat: { value: 'name', choices: INPUT_FORMATS, help: 'the format, in place of the detected one' },
  encoding: { value: 'name', help: 'the encoding, in place of the detected one, such as utf-8 or windows-1252' },
  rows: { value: 'path', help: 'the list of rows inside a document, as in data.results' },
  raw: { help: 'keep reasoning and stop tokens in the responses' },
  skipInvalid: { help: 'leave out the rows that cannot be read, and count them' },
});

const METRICS = under('Metrics:', {
  metrics: {
    short: 'm',
    value: 'ids',
    list: 'replaces',
    help: 'metrics, joined by commas ("dialeval metrics" lists them)',
  },
  preset: { short: 'p', value: 'name', help: 'a set of metrics and their options (default: default)' },
  set: { value: 'metric.option=value', list: 'pairs', help: "set a metric's option" },
  plugin: { value: 'file', list: 'adds', help: 'an ES module with metrics of your own, scored as custom.NAME' },
  signals: { value: 'source', choices: ['model', 'input'], help: 'where predictions come from (default: model)' },
  predictor: { value: 'name=model', list: 'pairs', help: 'a sequence classifier in place of one predictor' },
  emotionLexicon: { value: 'file', help: 'your own emotion lexicon (NRC or DLATK form)' },
  functionWords: { value: 'file', help: 'your own function-word classes (LIWC or DLATK form)' },
  lexicon: { value: 'name=file', list: 'pairs', help: 'a weighted lexicon, scored as lexicon.NAME' },
  match: { value: 'name=regex', list: 'pairs', help: 'a pattern to look for in each reply, scored as match.NAME' },
  classifier: {
    value: 'name=model:label',
    list: 'pairs',
    help: "the probability of a classifier's label, scored as classifier.NAME",
  },
  rubric: { value: 'name=file', list: 'pairs', help: 'a question of your own for the judge, scored as judge.NAME' },
});

const MODELS = under('Models:', {
  device: { value: 'device', choices: DEVICES, help: 'where models run (default: auto)' },
  precision: { value: 'precision', choices: PRECISIONS, help: 'what models compute in (default: fp32)' },
  threads: { value: 'n', least: 1, help: 'CPU threads for models (default: all that are allowed)' },
  offline: { help: 'use only models that are already downloaded' },
  noCache: { help: 'neither read nor fill the score cache' },
});

const JUDGE = under('Judge (its key comes from DIALEVAL_JUDGE_KEY):', {
  judgeUrl: { value: 'url', help: 'an OpenAI-compatible server, as in http://localhost:8080/v1' },
  judgeModel: { value: 'name', help: 'the model to ask for' },
  judgeReasons: { help: 'ask for a short reason, and keep it as evidence' },
  judgeConcurrency: { value: 'n', least: 1, help: 'calls at once (default: 4)' },
  judgeTimeout: { value: 'seconds', least: 1, help: 'the deadline of each call (default: 120)' },
  judgeMaxTokens: { value: 'n', least: 4, help: 'the most tokens in an answer (default: 8192 if the model reasons)' },
  judgeMaxCalls: { value: 'n', least: 0, help: 'refuse to start if more verdicts than this are not in the cache' },
});

const RUN: OptionTable = {
  ...METRICS,
  ...INPUT,
  ...MODELS,
  ...JUDGE,
  sample: { value: 'n', least: 1, help: 'use a seeded sample of n whole dialogs per system' },
  seed: { value: 'n', least: 0, help: 'the seed of samples, intervals and tests (default: 0)' },
  ignoreSignatures: { help: 'compare values even if they were made in different ways' },
  ...CONFIG,
};

const by: OptionSpec = { value: 'meta.field', help: 'give the results for each value of a field' };
const level = (help: string): OptionSpec => ({ short: 'l', value: 'level', choices: LEVELS, help });
const primary: OptionSpec = {
  value: 'metric',
  help: 'the metric that orders the systems (default: the first with a direction)',
};
const pairBy: OptionSpec = {
  value: 'rule',
  choices: PAIR_BY,
  help: 'order pairs turns by row number where ids and texts cannot (default: auto)',
};

const systems: OptionSpec = {
  value: 'a,b',
  list: 'replaces',
  separator: COMMA,
  help: 'score and check only these systems',
};

const bestPerTeam: OptionSpec = { help: "with --references, keep only the best entry in each team's folder" };

const CHECK_RULES: OptionTable = {
  gate: { value: 'gate', list: 'adds', help: "a bound such as 'bertscore>=0.85' or 'v2:max(repetition)<=0.5'" },
  baseline: { value: 'run', help: 'fail on a regression from this saved run' },
  tolerance: {
    value: '[metric=]drop',
    list: 'pairs',
    help: 'the drop, or the share of new faults, to let through, as 0.01 or bertscore=0.01 (default: 0)',
  },
  strict: { help: 'fail a baseline check that is inconclusive' },
  minCoverage: { value: 'share', help: 'the least share of turns that a check may rest on (default: 0.9)' },
};

const CHECKS = under('Checks (exit 1 if one fails):', {
  ...CHECK_RULES,
  pairBy,
  junit: { value: 'file', help: 'write the checks as JUnit XML' },
  summary: { value: 'file', help: 'write the scores and checks as Markdown' },
});

export const OPTION_TABLES = {
  score: {
    ...under('Output:', {
      level: level('what a row stands for (default: system)'),
      by,
      intervals: { help: 'add 95% intervals, from resampling whole dialogs' },
    }),
    ...FORMAT,
    ...SAVE,
    ...RUN,
    systems,
    shard: { value: 'i/n', help: 'score one of n parts, for "dialeval merge"' },
    dryRun: {
      heading: JUDGE.judgeUrl.heading,
      help: 'score nothing, and count the calls and tokens that the judge would need',
    },
    ...CHECKS,
  },
  correlate: {
    level: level('the units to correlate (default: those that were rated)'),
    pool: { help: 'join the files into one data set' },
    by,
    partial: { value: 'metric', help: 'also correlate with this metric held constant, such as length' },
    pairs: { help: 'test every pair of metrics (default: each against length)' },
    scores: { value: 'file...', list: 'adds', help: 'outside scores, such as DSTC10 submissions, as external.NAME' },
    ...RUN,
    ...FORMAT,
    ...SAVE,
    ...under('Output:', {
      submission: { value: 'file', help: 'write a DSTC10 submission; the input needs no ratings' },
      submit: { value: '[dimension=]metric', list: 'pairs', help: "the submission's metric, or one dimension's" },
    }),
  },
  compare: {
    primary,
    by,
    pairBy,
    against: { value: 'system', help: 'test each system against this one alone, in place of ranking them' },
    systems: { ...systems, help: 'compare only these systems, in this order' },
    bestPerTeam,
    ...under('Output:', {
      paper: { help: 'print a table for a paper, in Markdown or with --format latex' },
      intervals: { help: 'with --paper, add ± half the width of each 95% interval' },
      cases: { value: 'n', least: 1, help: 'show the n turns on which the first two systems differ most' },
    }),
    ...FORMAT,
    ...SAVE,
    ...RUN,
  },
  validate: {
    ids: {
      value: 'file',
      help: 'check that each input file answers exactly these ids: one per line, or rows with an id',
    },
    ...INPUT,
    ...CONFIG,
    ...FORMAT,
  },
  baselines: {
    train: { value: 'file', help: 'the training set: conversations, or rows like those of the gold file' },
    out: { short: 'o', value: 'dir', help: 'the folder to write the submissions to' },
    systems: { ...systems, help: 'write only some of parrot, generic, random and retrieval' },
    candidates: { value: 'k', least: 1, help: 'also write the k nearest replies, for "dialeval rerank"' },
    styleEncoder: { value: 'model', help: "a model, or function-words (default: StyEmp's, if the Hub serves it)" },
    seed: { value: 'n', least: 0, help: 'the seed of the random baseline (default: 0)' },
    map: INPUT.map,
    agentSpeaker: INPUT.agentSpeaker,
    encoding: INPUT.encoding,
    ...MODELS,
    ...CONFIG,
    ...FORMAT,
  },
  report: {
    out: { short: 'o', value: 'file', help: 'where to write the page (default: stdout)' },
    title: { value: 'text', help: "the page's heading" },
    primary,
    pairBy,
    bestPerTeam,
    pool: { help: "join the files' ratings into one data set" },
    noText: { help: 'leave out all responses, contexts, references and values of single turns' },
    ...QUIET,
    ...RUN,
    ...under('Checks to show on the page, as in score:', {
      ...CHECK_RULES,
      baseline: { value: 'run', help: 'show what got worse since this saved run' },
      systems,
      by: { ...by, help: 'check the gates for each value of a field' },
    }),
  },
  profile: { partner: { help: "profile the partners' words too, as a human baseline" }, by, ...RUN, ...FORMAT },
  explain: {
    where: { value: 'level=name', list: 'pairs', help: 'only this system, agent, dialog or turn, as in dialog=d7' },
    level: level('what to explain (default: the lowest level in --where)'),
    top: {
      value: 'n',
      least: 1,
      help: 'terms to list for each category and direction, or turns for each metric (default: 5)',
    },
    ...RUN,
    ...FORMAT,
  },
  rerank: {
    predictor: { ...METRICS.predictor, help: 'a regressor or classifier in place of one trait' },
    inputFormat: { ...INPUT.inputFormat, choices: FILE_TYPES },
    encoding: INPUT.encoding,
    ...MODELS,
    ...FORMAT,
  },
  merge: { ...SAVE, ...QUIET },
  metrics: { plugin: METRICS.plugin, rubric: METRICS.rubric, ...CONFIG, ...FORMAT },
  models: { ...METRICS, ...CONFIG, ...FORMAT },
  doctor: {
    full: {
      help: 'also run every kind of model on each device, at real size, and time BERTScore; takes a few minutes',
    },
    ...FORMAT,
  },
  /** For the commands that only show something. */
  formatOnly: FORMAT,
} satisfies Record<string, OptionTable>;

/** What a config file may hold. Where commands share a name, the first one's option stands for it. */
export const ALL_OPTIONS: OptionTable = Object.assign({}, ...Object.values(OPTION_TABLES).reverse(), {
  cache: { help: 'false is the same as noCache' },
}) as OptionTable;

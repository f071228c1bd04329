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
  config: {
    value: 'file',
    list: 'adds',
    help: 'read options from a JSON file, whose keys are the flags in camel case',
  },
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
  references: { value: 'file', help: 'a file of references, by id or one per line, which replace those in the input' },
  contexts: {
    value: 'file',
    help: 'a file with one context per line and ||| between utterances, or a file of the requests that the input answers',
  },
  ratings: {
    value: 'file',
    help: 'a file of human ratings, which are matched to turns by system and id, or by dialog and turn',
  },
  // A column's name may hold a comma, so only one before the next `ROLE=` separates.
  map: {
    value: 'role=column',
    list: 'pairs',
    separator: /,(?=\s*\w+=)/,
    help: 'say which column or JSON path holds a field, as in response=reply or response=data.choices[0].text',
  },
  ratingColumns: { value: 'a,b', list: 'adds', separator: COMMA, help: 'columns that hold ratings' },
  dialogRatingColumns: {
    value: 'a,b',
    list: 'adds',
    separator: COMMA,
    help: 'columns that hold ratings of the whole dialog, in a file with a row for each turn',
  },
  agentSpeaker: {
    value: 'name',
    help: 'the speaker to score: a name, or "first" or "second" for the order in which they speak',
  },
  inputFormat: { value: 'name', choices: INPUT_FORMATS, help: 'read the input in this format instead of detecting it' },
  encoding: { value: 'name', help: 'read the input in this encoding, such as windows-1252, instead of detecting it' },
  rows: { value: 'path', help: 'the path to the list of rows inside a document, as in data.results' },
  raw: { help: 'keep reasoning and stop tokens in the responses' },
  skipInvalid: { help: 'leave out the rows that cannot be read, and count them' },
});

const METRICS = under('Metrics:', {
  metrics: {
    short: 'm',
    value: 'ids',
    list: 'replaces',
    help: 'the metrics to compute, separated by commas ("dialeval metrics" lists them)',
  },
  preset: { short: 'p', value: 'name', help: 'a set of metrics and their options (default: default)' },
  set: { value: 'metric.option=value', list: 'pairs', help: "set a metric's option" },
  plugin: { value: 'file', list: 'adds', help: 'an ES module with metrics of your own, scored as custom.NAME' },
  signals: {
    value: 'source',
    choices: ['model', 'input'],
    help: 'whether empathy and personality are predicted by a model or read from the input (default: model)',
  },
  predictor: {
    value: 'name=model',
    list: 'pairs',
    help: 'replace one of the predictors with your own sequence classifier',
  },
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
  precision: {
    value: 'precision',
    choices: PRECISIONS,
    help: 'the precision of the arithmetic in models (default: fp32)',
  },
  threads: {
    value: 'n',
    least: 1,
    help: 'how many CPU threads models use (default: one for each available physical core)',
  },
  offline: { help: 'use only models that are already downloaded' },
  noCache: { help: 'neither read nor fill the score cache' },
});

const JUDGE = under('Judge (its key comes from DIALEVAL_JUDGE_KEY):', {
  judgeUrl: { value: 'url', help: 'an OpenAI-compatible server, as in http://localhost:8080/v1' },
  judgeModel: { value: 'name', help: 'the model to ask for' },
  judgeReasons: { help: 'ask for a short reason, and keep it as evidence' },
  judgeConcurrency: { value: 'n', least: 1, help: 'how many calls to make at the same time (default: 4)' },
  judgeTimeout: { value: 'seconds', least: 1, help: 'how long to wait for each call (default: 120)' },
  judgeMaxTokens: {
    value: 'n',
    least: 4,
    help: 'the token limit of an answer (default: 8, or 120 with --judge-reasons, or 8192 for a reasoning model)',
  },
  judgeMaxCalls: {
    value: 'n',
    least: 0,
    help: 'refuse to start if the run needs more than n verdicts that are not cached',
  },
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
  help: 'the metric to rank by (default: the first for which higher or lower is better)',
};
const pairBy: OptionSpec = {
  value: 'rule',
  choices: PAIR_BY,
  help: 'how to pair turns; "order" uses row numbers when ids and texts do not match (default: auto)',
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
  baseline: { value: 'run', help: 'fail if the results are worse than those of this saved run' },
  tolerance: {
    value: '[metric=]drop',
    list: 'pairs',
    help: 'how far a metric may drop, or what share of turns may be new faults, as in 0.01 or bertscore=0.01 (default: 0)',
  },
  strict: { help: 'fail a baseline check that is inconclusive' },
  minCoverage: { value: 'share', help: 'fail a check if less than this share of the turns has a value (default: 0.9)' },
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
      level: level('print one row for each turn, dialog, agent or system (default: system)'),
      by,
      intervals: { help: 'add 95% intervals, from resampling whole dialogs' },
    }),
    ...FORMAT,
    ...SAVE,
    ...RUN,
    systems,
    shard: { value: 'i/n', help: 'score only part i of n; "dialeval merge" joins the parts' },
    dryRun: {
      heading: JUDGE.judgeUrl.heading,
      help: 'score nothing, and count the calls and tokens that the judge would need',
    },
    ...CHECKS,
  },
  correlate: {
    level: level('the level at which to correlate (default: the level that was rated)'),
    pool: { help: 'join the files into one data set' },
    by,
    partial: { value: 'metric', help: 'add partial correlations, which hold a metric such as length constant' },
    pairs: { help: 'test every pair of metrics for a difference, instead of testing each against length' },
    scores: {
      value: 'file...',
      list: 'adds',
      help: 'add scores from other tools, such as DSTC10 submissions, under the name external.NAME',
    },
    ...RUN,
    ...FORMAT,
    ...SAVE,
    ...under('Output:', {
      submission: { value: 'file', help: 'write a DSTC10 submission; the input needs no ratings' },
      submit: {
        value: '[dimension=]metric',
        list: 'pairs',
        help: 'the metric to write in the submission, for all dimensions or for the one that you name',
      },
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
    systems: { ...systems, help: 'which baselines to write, out of parrot, generic, random and retrieval' },
    candidates: {
      value: 'k',
      least: 1,
      help: 'also write the replies to the k most similar training contexts, for "dialeval rerank"',
    },
    styleEncoder: {
      value: 'model',
      help: "how retrieval compares styles: a model's name, or function-words (default: StyEmp's model, if it can be downloaded)",
    },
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
    where: {
      value: 'level=name',
      list: 'pairs',
      help: 'explain only this system, agent, dialog or turn, as in dialog=d7',
    },
    level: level('the level to explain (default: the lowest level that --where names)'),
    top: {
      value: 'n',
      least: 1,
      help: 'how many terms to list for each category and direction, or how many turns for each metric (default: 5)',
    },
    ...RUN,
    ...FORMAT,
  },
  rerank: {
    predictor: { ...METRICS.predictor, help: 'predict one trait with your own regressor or classifier' },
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
      help: 'also run every kind of model on each device, at real size, and time BERTScore, which takes a few minutes',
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

/** The options of each command, under the headings of its help. */
import { PAIR_BY } from '../../analysis/significance/pairing.js';
import type { BotFunction } from '../../bots/bot.js';
import { type Level, LEVELS } from '../../hierarchy/levels.js';
import type { Plugin } from '../../metrics/custom.js';
import { DEVICES, PRECISIONS } from '../../models/signal.js';
import { choice, COMMA, file, list, type Option, type OptionTable, pairs, type Pairs } from '../../option.js';
import { text, type Texts, toggle, whole, withDefault } from '../../option.js';
import { FILE_TYPES } from '../../readers/containers/records.js';
import { READ_OPTIONS } from '../../readers/options.js';
import { type Format, FORMATS } from '../../reports/formats/index.js';

const under =
  (heading: string) =>
  <Table extends OptionTable>(table: Table): Table =>
    Object.fromEntries(Object.entries(table).map(([name, option]) => [name, { ...option, heading }])) as Table;

const showing = under('Show and save the result:');
const narrowing = under('Take a part of the input:');
const ranking = under('Rank the systems:');
const judging = under('Ask a judge (its key comes from DIALEVAL_JUDGE_KEY):');

const CONFIG = {
  config: list('file', 'adds', 'read options from a JSON file, whose keys are the flags in camel case', {
    isRead: true,
  }),
};

const QUIET = showing({
  quiet: toggle('print no notes and no progress, only the result and any error', { short: 'q' }),
});

const FORMAT = showing({
  format: choice('format', Object.keys(FORMATS) as Format[], 'how to print the result (default: table)', {
    short: 'f',
  }),
  ...QUIET,
});

/** One config file serves several commands, so its `out` is for `report` if it names a page, and for `run` if it names rows. */
function out(kind: 'dir' | 'page' | 'rows', help: string): Option<string> {
  const kindOf = (path: string): string => (/\.html?$/i.test(path) ? 'page' : /\.jsonl$/i.test(path) ? 'rows' : 'dir');
  return { ...text(kind === 'dir' ? 'dir' : 'file', help, { short: 'o' }), isMeant: (path) => kindOf(path) === kind };
}

const SAVE = showing({
  out: out('dir', 'save the tables in a folder, as Arrow'),
  parquet: toggle('with --out, save them as Parquet too'),
});

const PAPER = toggle('print a table for a paper, in Markdown or with --format latex');

const INPUT = under('Read the input:')(READ_OPTIONS);
const UNRATED_INPUT = Object.fromEntries(Object.entries(INPUT).filter(([name]) => !/rat(ing|er)/i.test(name))) as Omit<
  typeof INPUT,
  'ratings' | 'dropRaters' | 'ratingColumns' | 'dialogRatingColumns'
>;

/** A program may give metrics themselves in place of their files. */
const plugin: Option<string | Plugin | readonly (string | Plugin)[], readonly (string | Plugin)[]> = {
  ...list('file', 'adds', 'an ES module with metrics of your own, scored as custom.NAME', { isRead: true }),
  parse: (given) => [given].flat(),
};

/** A program may give the function itself in place of its module. */
const bot: Option<string | BotFunction> = {
  ...text('file|url', 'an ES module whose default export answers, or an OpenAI-compatible server', { isRead: true }),
  parse: (given) => (['string', 'function'].includes(typeof given) ? given : undefined),
};

/** What metrics are given beside their own options. */
export const RESOURCES = {
  signals: choice(
    'source',
    ['model', 'input'],
    'whether empathy and personality are predicted by a model or read from the input (default: model)',
  ),
  predictor: pairs('name=model', 'replace one of the predictors with your own sequence classifier'),
  emotionLexicon: file('your own emotion lexicon (NRC or DLATK form)'),
  functionWords: file('your own function-word classes (LIWC or DLATK form)'),
  lexicon: pairs('name=file', 'a weighted lexicon, scored as lexicon.NAME', { isRead: true }),
};

export const METRICS = under('Choose what to measure:')({
  metrics: list('ids', 'replaces', 'the metrics to compute, separated by commas ("dialeval metrics" lists them)', {
    short: 'm',
  }),
  preset: text('name', 'a set of metrics and their options (default: default)', { short: 'p' }),
  set: pairs('metric.option=value', "set a metric's option", { isRead: true }),
  plugin,
  ...RESOURCES,
  match: pairs('name=regex', 'a pattern to look for in each reply, scored as match.NAME'),
  classifier: pairs('name=model:label', "the probability of a classifier's label, scored as classifier.NAME"),
  rubric: pairs('name=file', 'a question of your own for the judge, scored as judge.NAME', { isRead: true }),
});

const MODELS = under('Run the models:')({
  device: withDefault('auto', choice('device', DEVICES, 'where models run')),
  precision: choice('precision', PRECISIONS, 'the precision of the arithmetic in models (default: fp32)'),
  threads: whole(1, 'how many CPU threads models use (default: one for each available physical core)'),
  offline: toggle('use only models that are already downloaded'),
  noCache: toggle('neither read nor fill the score cache'),
});

const JUDGE = judging({
  judgeUrl: text('url', 'an OpenAI-compatible server, as in http://localhost:8080/v1'),
  judgeModel: text('name', 'the model to ask for'),
  judgeReasons: toggle('ask for a short reason, and keep it as evidence'),
  judgeConcurrency: withDefault(4, whole(1, 'how many calls to make at the same time')),
  judgeTimeout: withDefault(120, whole(1, 'how long to wait for each call', 'seconds')),
  judgeMaxTokens: whole(
    4,
    'the token limit of an answer (default: 8, or 120 with --judge-reasons, or 8192 for a reasoning model)',
  ),
  judgeMaxCalls: whole(0, 'refuse to start if the run needs more than n verdicts that are not cached'),
});

/** What every command that scores its input takes. */
const RUN = {
  ...METRICS,
  ...INPUT,
  ...narrowing({ sample: whole(1, 'use a seeded sample of n whole dialogs per system') }),
  ...MODELS,
  ...JUDGE,
  seed: withDefault(0, whole(0, 'the seed of samples, intervals and tests')),
  ignoreSignatures: toggle('compare values even if they were made in different ways'),
  ...CONFIG,
};

const by = text('meta.field', 'give the results for each value of a field');
const level = (help: string): Option<Level> => choice('level', LEVELS, help, { short: 'l' });
const systems = (help: string): Option<Texts, readonly string[]> => list('a,b', 'replaces', help, { separator: COMMA });
const pairBy = withDefault(
  'auto',
  choice('rule', PAIR_BY, 'how to pair turns; "order" uses row numbers when ids and texts do not match'),
);

const RANKING = ranking({
  primary: text('metric', 'the metric to rank by (default: the first for which higher or lower is better)'),
  pairBy,
  bestPerTeam: toggle("with --references, keep only the best entry in each team's folder"),
});

export const CHECKS = {
  gate: list('gate', 'adds', "a bound such as 'bertscore>=0.85' or 'v2:max(repetition)<=0.5'"),
  baseline: text('run', 'check that the results are no worse than those of this saved run'),
  tolerance: list<number | readonly (number | string)[] | Pairs>(
    '[metric=]drop',
    'pairs',
    'how far a metric may drop, as in 0.01, 5% or bertscore=0.01; for a named metric with faults, the share of turns that may be new ones',
  ),
  strict: toggle('fail a baseline check that is inconclusive'),
  minCoverage: withDefault(
    '1',
    text<number | string>('share', 'the share of turns that must not be missing, unreadable or unjudged'),
  ),
  pairBy,
  systems: systems('score and check only these systems'),
};

export const OPTIONS = {
  score: {
    ...METRICS,
    ...under('Guard a bot in CI (exit 1 if a check fails):')({
      ...CHECKS,
      accept: toggle('with --baseline X --out X, replace the baseline although its check fails'),
      junit: text('file', 'write the checks as JUnit XML'),
      summary: text('file', 'write the scores and checks as Markdown'),
    }),
    ...showing({
      level: withDefault('system', level('print one row for each turn, dialog, agent or system')),
      by,
      intervals: toggle('add 95% intervals, from resampling whole dialogs'),
      passK: text('metric', 'add pass^k: the chance that k repeats of a dialog all pass this metric'),
    }),
    ...FORMAT,
    ...SAVE,
    ...RUN,
    ...narrowing({ shard: text('i/n', 'score only part i of n; "dialeval merge" joins the parts') }),
    ...judging({ dryRun: toggle('score nothing, and count the calls and tokens that the judge would need') }),
  },
  correlate: {
    ...under('Correlate:')({
      level: level('the level at which to correlate (default: the level that was rated)'),
      pool: toggle('join the files into one data set'),
      by,
      partial: text('metric', 'add partial correlations, which hold a metric such as length constant'),
      pairs: toggle('test every pair of metrics for a difference, instead of testing each against length'),
      scores: list('file...', 'adds', 'add scores from other tools, such as DSTC10 submissions, as external.NAME', {
        isRead: true,
      }),
    }),
    ...FORMAT,
    ...SAVE,
    ...showing({
      paper: PAPER,
      submission: text('file', 'write a DSTC10 submission; the input needs no ratings'),
      submit: pairs(
        '[dimension=]metric',
        'the metric to write in the submission, for all dimensions or for the one that you name',
      ),
    }),
    ...RUN,
  },
  compare: {
    ...RANKING,
    ...ranking({
      by,
      against: text('system', 'test each system against this one alone, in place of ranking them'),
      systems: systems('compare only these systems, in this order'),
    }),
    ...showing({
      paper: PAPER,
      intervals: toggle('with --paper, add ± half the width of each 95% interval'),
      cases: whole(1, 'show the n turns on which the first two systems differ most'),
    }),
    ...FORMAT,
    ...SAVE,
    ...RUN,
  },
  rate: {
    ...under('Design the study:')({
      rubric: list(
        'name[=file]',
        'pairs',
        "a question for the raters: one of the judge's rubrics, or a file of your own (default: quality)",
        { isRead: true },
      ),
      items: withDefault(100, whole(1, 'how many items to draw; every system is rated on the same ones')),
      raters: withDefault(3, whole(1, 'how many people rate each reply')),
      pairwise: toggle('ask which of two replies is better, for each pair of systems'),
      systems: systems('rate only these systems'),
      pairBy,
      seed: withDefault(0, whole(0, 'the seed of the items and of their order')),
    }),
    ...showing({ out: out('dir', "the folder for the raters' pages and sheet.csv") }),
    ...FORMAT,
    ...UNRATED_INPUT,
    ...CONFIG,
  },
  ratings: {
    ...showing({ paper: PAPER }),
    ...FORMAT,
    ...INPUT,
    seed: withDefault(0, whole(0, 'the seed of the intervals')),
    ...CONFIG,
  },
  validate: {
    ids: file('check that each input file answers exactly these ids: one per line, or rows with an id'),
    ...CONFIG,
    ...INPUT,
    ...FORMAT,
  },
  baselines: {
    train: file('the training set: conversations, or rows like those of the gold file'),
    out: out('dir', 'the folder to write the submissions to'),
    systems: systems('which baselines to write, out of parrot, generic, random and retrieval'),
    candidates: whole(1, 'also write the replies to the k most similar training contexts, for "dialeval rerank"', 'k'),
    styleEncoder: text(
      'model',
      "how retrieval compares styles: a model's name, or function-words (default: StyEmp's model, if it can be downloaded)",
    ),
    seed: withDefault(0, whole(0, 'the seed of the random baseline')),
    ...CONFIG,
    map: INPUT.map,
    agentSpeaker: INPUT.agentSpeaker,
    encoding: INPUT.encoding,
    ...MODELS,
    ...FORMAT,
  },
  report: {
    ...showing({
      out: out('page', 'where to write the page (default: stdout)'),
      title: text('text', "the page's heading"),
      pool: toggle("join the files' ratings into one data set"),
      noText: toggle('leave out all responses, contexts, references and values of single turns'),
    }),
    ...QUIET,
    ...under('Show checks on the page, as in score:')({
      ...CHECKS,
      by: text('meta.field', 'check the gates for each value of a field'),
    }),
    ...RANKING,
    ...RUN,
  },
  profile: {
    ...showing({ partner: toggle("profile the partners' words too, as a human baseline"), by }),
    ...FORMAT,
    ...RUN,
  },
  explain: {
    ...showing({
      where: pairs('level=name', 'explain only this system, agent, dialog or turn, as in dialog=d7'),
      level: level('the level to explain (default: the lowest level that --where names)'),
      top: withDefault(
        5,
        whole(1, 'how many terms to list for each category and direction, or how many turns for each metric'),
      ),
    }),
    ...FORMAT,
    ...RUN,
  },
  run: {
    ...under("Ask the bot (a server's key comes from DIALEVAL_BOT_KEY):")({
      bot,
      botModel: text('name', 'the model to ask a server for'),
      botCommand: text('command', 'a program that answers each line of JSON with one'),
      repeats: withDefault(1, whole(1, 'how often to play each dialog')),
      concurrency: withDefault(4, whole(1, 'how many dialogs to play at the same time')),
      timeout: withDefault(120, whole(1, 'how long to wait for each call', 'seconds')),
    }),
    ...showing({
      out: out('rows', 'where to write the rows, and to resume from if the run was interrupted (default: stdout)'),
    }),
    ...QUIET,
    ...INPUT,
    ...CONFIG,
  },
  rerank: {
    predictor: pairs('name=model', 'predict one trait with your own regressor or classifier'),
    inputFormat: choice('name', FILE_TYPES, INPUT.inputFormat.help),
    encoding: READ_OPTIONS.encoding,
    ...MODELS,
    ...FORMAT,
  },
  merge: { ...SAVE, ...QUIET },
  metrics: { plugin, rubric: METRICS.rubric, ...CONFIG, ...FORMAT },
  models: { ...METRICS, ...CONFIG, ...FORMAT },
  /** For the commands that only show something. */
  formatOnly: FORMAT,
  none: {},
} satisfies Record<string, OptionTable>;

/** What a config file may hold. Where commands share a name, the first one's option stands for it. */
export const ALL_OPTIONS = Object.assign({}, ...Object.values(OPTIONS).reverse()) as OptionTable;

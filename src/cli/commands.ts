/** What each command is called, takes and prints. Its code is imported only when it runs, which keeps start-up short. */
import type { Command, Settings } from '../commands/options/settings.js';
import { EnvironmentError, InputError } from '../errors.js';
import { untilInterrupted } from './interrupt.js';
import { present, print, printJson } from './present.js';
import { tell } from './terminal.js';

interface Described {
  readonly description: string;
  readonly argument?: readonly [name: string, help: string];
}

interface Runnable<Name extends Command> extends Described {
  readonly options: Name;
  readonly run: (input: string[], settings: Settings<Name>) => Promise<void>;
}

export type CommandSpec =
  | { [Name in Command]: Runnable<Name> }[Command]
  /** The first subcommand is the default. */
  | (Described & { readonly subcommands: Record<string, CommandSpec> });

const INPUT = ['<input...>', 'files, folders, saved runs, or - for standard input'] as const;
const MODELS = ['[model...]', 'Hub names or folders'] as const;

const modelViews = (): Promise<typeof import('../reports/views/models.js')> => import('../reports/views/models.js');

/** The commands, under the headings of the help. */
export const HEADINGS: Record<string, readonly string[]> = {
  'Score a system, or guard it in CI:': ['run', 'validate', 'score', 'explain', 'report', 'merge'],
  'Compare systems, or run a shared task:': ['compare', 'profile', 'baselines', 'rerank'],
  'Ask people:': ['rate', 'ratings'],
  'Choose and test metrics:': ['metrics', 'correlate'],
  'Set up:': ['examples', 'models', 'cache', 'doctor'],
};

export const COMMANDS: Record<string, CommandSpec> = {
  run: {
    description: 'play a suite against your bot, and write its replies as rows',
    argument: ['<suite>', "a suite in YAML or JSON, or any input, whose partners' words are played again"],
    options: 'run',
    async run([suite], settings) {
      const { run } = await import('../commands/run.js');
      const { out } = settings;
      const advice = out === undefined ? 'with --out, a run can be resumed' : 'run the same command again to resume';
      const { rows } = await untilInterrupted(advice, (signal) => run(suite, { ...settings, signal }));
      if (out === undefined) await printJson((await import('../commands/replies-file.js')).linesOf(rows));
      else await print([`${rows.length} ${rows.length === 1 ? 'turn is' : 'turns are'} in ${out}.\n`]);
    },
  },
  score: {
    description: 'score dialogue results',
    argument: INPUT,
    options: 'score',
    async run(input, settings) {
      const scoring = await (await import('../commands/score.js')).scoreLazily(input, settings);
      await present((await import('../reports/views/score.js')).scoreOutput(scoring), settings.format);
      if (!scoring.result.passed) process.exitCode = 1;
    },
  },
  correlate: {
    description: 'measure how well metrics agree with human ratings',
    argument: INPUT,
    options: 'correlate',
    async run(input, settings) {
      const result = await (await import('../commands/correlate.js')).correlate(input, settings);
      const { correlationOutput } = await import('../reports/views/correlations.js');
      const format = settings.format ?? (result.paper && 'markdown');
      await present(correlationOutput(result, settings.pairs, format), format);
    },
  },
  compare: {
    description: 'rank systems or submissions, with intervals and paired tests',
    argument: [INPUT[0], `${INPUT[1]}; with --references, each file is one submission`],
    options: 'compare',
    async run(input, settings) {
      const result = await (await import('../commands/compare.js')).compare(input, settings);
      const format = settings.format ?? (result.paper && 'markdown');
      await present((await import('../reports/views/leaderboard.js')).compareOutput(result, format), format);
    },
  },
  rate: {
    description: 'write a blind study: an offline page for each rater, and a sheet for a crowd platform',
    argument: INPUT,
    options: 'rate',
    async run(input, settings) {
      const result = await (await import('../commands/rate.js')).rate(input, settings);
      await present((await import('../reports/views/study.js')).studyOutput(result), settings.format);
    },
  },
  ratings: {
    description: 'measure how well raters agree, find careless ones, and count wins from votes',
    argument: ['<file...>', 'files or folders of ratings or votes, rated input, or both'],
    options: 'ratings',
    async run(input, settings) {
      const result = await (await import('../commands/ratings.js')).ratings(input, settings);
      const format = settings.format ?? (settings.paper ? 'markdown' : undefined);
      const isForPaper = settings.paper && (format === 'markdown' || format === 'latex');
      await present((await import('../reports/views/ratings.js')).ratingsOutput(result, isForPaper), format);
    },
  },
  validate: {
    description: 'check the input and show what it holds, without loading a model',
    argument: INPUT,
    options: 'validate',
    async run(input, settings) {
      const validation = await (await import('../commands/validate.js')).validate(input, settings);
      const { problemLines, validationOutput } = await import('../reports/views/validation.js');
      for (const line of problemLines(validation.problems)) tell('error', line);
      await present(validationOutput(validation), settings.format);
      if (!validation.valid) throw new InputError('the input is not valid');
    },
  },
  baselines: {
    description: "write submissions that need no training, to see whether a shared task's metric can be gamed",
    argument: ['<gold>', 'the test set, with an id and a context in each row; its references are not read'],
    options: 'baselines',
    async run([gold], settings) {
      const result = await (await import('../commands/baselines.js')).baselines(gold, settings);
      await present((await import('../reports/views/baselines.js')).baselinesOutput(result), settings.format);
    },
  },
  report: {
    description: 'write a report of a run as one HTML page that works offline',
    argument: ['<run...>', 'a saved run, or input to score'],
    options: 'report',
    async run(input, settings) {
      const page = await (await import('../commands/report.js')).report(input, settings);
      if (settings.out === undefined) await print([page]);
    },
  },
  profile: {
    description: 'show how a measure varies between systems, agents, dialogs and turns',
    argument: INPUT,
    options: 'profile',
    async run(input, settings) {
      const result = await (await import('../commands/profile.js')).profile(input, settings);
      await present((await import('../reports/views/profile.js')).profileOutput(result), settings.format);
    },
  },
  explain: {
    description: 'show the words behind the human-centered metrics, and the evidence behind the chatbot metrics',
    argument: INPUT,
    options: 'explain',
    async run(input, settings) {
      const result = await (await import('../commands/explain.js')).explain(input, settings);
      await present((await import('../reports/views/explanations.js')).explanationOutput(result), settings.format);
    },
  },
  rerank: {
    description: "order candidate responses by how near they are to a speaker's personality",
    argument: ['<input>', 'rows of {"history": [past responses], "candidates": [responses]}, or - for standard input'],
    options: 'rerank',
    async run([file], settings) {
      const result = await (await import('../commands/rerank.js')).rerank(file, settings);
      await present((await import('../reports/views/rerank.js')).rerankOutput(result), settings.format);
    },
  },
  merge: {
    description: 'join the saved runs of "score --shard i/n" into one',
    argument: ['<run...>', 'the folders of all the shards'],
    options: 'merge',
    run: async (folders, settings) => (await import('../commands/merge.js')).merge(folders, settings),
  },
  metrics: {
    description: 'list the metrics, the presets and the papers to cite',
    argument: ['[id...]', 'show these metrics, with their options'],
    options: 'metrics',
    async run(ids, settings) {
      const metrics = await (await import('../commands/metrics.js')).metrics(ids, settings);
      await present(
        (await import('../reports/views/metrics.js')).metricsOutput(metrics, ids.length > 0),
        settings.format,
      );
    },
  },
  examples: {
    description: 'copy the example files that the README and the guides use',
    argument: ['[folder]', 'where to put them (default: examples)'],
    options: 'none',
    async run([folder = 'examples']) {
      const count = (await import('../commands/examples.js')).copyExamples(folder);
      await print([`${count} example files are in ${folder}. Their conversations and ratings are model-written.\n`]);
    },
  },
  models: {
    description: 'list, download and verify models',
    subcommands: {
      list: {
        description: 'show what is downloaded or shipped, and under which terms',
        options: 'formatOnly',
        async run(_, { format }) {
          const { listModels } = await import('../commands/models.js');
          await present((await modelViews()).listOutput(listModels()), format);
        },
      },
      fetch: {
        description: 'download models for use with --offline (default: those of the default preset)',
        argument: MODELS,
        options: 'models',
        async run(names, settings) {
          const result = await (await import('../commands/models.js')).fetchModels(names, settings);
          await present((await modelViews()).checkedOutput(result), settings.format);
        },
      },
      verify: {
        description: 'check downloaded models against their checksums, without the network',
        argument: MODELS,
        options: 'models',
        async run(names, settings) {
          const result = await (await import('../commands/models.js')).verifyModels(names, settings);
          await present((await modelViews()).checkedOutput(result), settings.format);
          const problems = result.rows.flatMap((row) => row.problems);
          if (problems.length > 0) throw new EnvironmentError(problems.join('\n'));
        },
      },
    },
  },
  cache: {
    description: 'show or clear the score cache',
    subcommands: {
      show: {
        description: 'show where the score cache is and how large it is',
        options: 'formatOnly',
        run: showCache,
      },
      clear: {
        description: 'empty the score cache, but keep the downloaded models',
        options: 'formatOnly',
        async run(input, settings) {
          (await import('../scoring/cache/folder.js')).clearCache();
          await showCache(input, settings);
        },
      },
    },
  },
  doctor: {
    description: 'show what this machine can run, and check each device against the CPU',
    options: 'formatOnly',
    async run(_, settings) {
      const result = await (await import('../models/doctor/diagnosis.js')).diagnose();
      await present((await import('../reports/views/doctor.js')).doctorOutput(result), settings.format);
    },
  },
};

async function showCache(_: string[], { format }: Settings<'formatOnly'>): Promise<void> {
  const { describeCache } = await import('../scoring/cache/folder.js');
  await present((await modelViews()).cacheOutput(describeCache()), format);
}

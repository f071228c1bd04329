/** What each command is called, takes and prints. Its code is imported only when it runs, which keeps start-up short. */
import { OPTION_TABLES, type OptionTable } from '../commands/options/tables.js';
import type { CallOptions } from '../commands/options/types.js';
import { EnvironmentError, InputError } from '../errors.js';
import type { Format } from '../reports/formats/index.js';
import { present, print } from './present.js';
import { tell } from './terminal.js';

/** The flags. The command's function checks them as it checks any options, so only those that are read here are typed. */
export type CommandSettings = CallOptions & { format?: Format; out?: string; pairs?: boolean; quiet?: boolean };

export interface CommandSpec {
  readonly description: string;
  readonly argument?: readonly [name: string, help: string];
  readonly options?: OptionTable;
  readonly run?: (input: string[], settings: CommandSettings) => Promise<void>;
  /** The first is the default. */
  readonly subcommands?: Record<string, CommandSpec>;
}

const INPUT = ['<input...>', 'files, folders, saved runs, or - for standard input'] as const;
const MODELS = ['[model...]', 'Hub names or folders'] as const;

const modelViews = (): Promise<typeof import('../reports/views/models.js')> => import('../reports/views/models.js');

export const COMMANDS: Record<string, CommandSpec> = {
  score: {
    description: 'score dialogue results',
    argument: INPUT,
    options: OPTION_TABLES.score,
    async run(input, settings) {
      const scoring = await (await import('../commands/score.js')).scoreLazily(input, settings);
      await present((await import('../reports/views/score.js')).scoreOutput(scoring), settings.format);
      if (!scoring.result.passed) process.exitCode = 1;
    },
  },
  correlate: {
    description: 'measure how well metrics agree with human ratings',
    argument: INPUT,
    options: OPTION_TABLES.correlate,
    async run(input, settings) {
      const result = await (await import('../commands/correlate.js')).correlate(input, settings);
      const { correlationOutput } = await import('../reports/views/correlations.js');
      await present(correlationOutput(result, settings.pairs), settings.format);
    },
  },
  compare: {
    description: 'rank systems or submissions, with intervals and paired tests',
    argument: [INPUT[0], `${INPUT[1]}; with --references, each file is one submission`],
    options: OPTION_TABLES.compare,
    async run(input, settings) {
      const result = await (await import('../commands/compare.js')).compare(input, settings);
      const format = settings.format ?? (result.paper && 'markdown');
      await present((await import('../reports/views/leaderboard.js')).compareOutput(result, format), format);
    },
  },
  validate: {
    description: 'check the input and show what it holds, without loading a model',
    argument: INPUT,
    options: OPTION_TABLES.validate,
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
    options: OPTION_TABLES.baselines,
    async run([gold], settings) {
      const result = await (await import('../commands/baselines.js')).baselines(gold, settings);
      await present((await import('../reports/views/baselines.js')).baselinesOutput(result), settings.format);
    },
  },
  report: {
    description: 'write a report of a run as one HTML page that works offline',
    argument: ['<run...>', 'a saved run, or input to score'],
    options: OPTION_TABLES.report,
    async run(input, settings) {
      const page = await (await import('../commands/report.js')).report(input, settings);
      if (settings.out === undefined) await print([page]);
    },
  },
  profile: {
    description: 'show how a measure varies between systems, agents, dialogs and turns',
    argument: INPUT,
    options: OPTION_TABLES.profile,
    async run(input, settings) {
      const result = await (await import('../commands/profile.js')).profile(input, settings);
      await present((await import('../reports/views/profile.js')).profileOutput(result), settings.format);
    },
  },
  explain: {
    description: 'show the words behind the human-centered metrics, and the evidence behind the chatbot metrics',
    argument: INPUT,
    options: OPTION_TABLES.explain,
    async run(input, settings) {
      const result = await (await import('../commands/explain.js')).explain(input, settings);
      await present((await import('../reports/views/explanations.js')).explanationOutput(result), settings.format);
    },
  },
  rerank: {
    description: "order candidate responses by how near they are to a speaker's personality",
    argument: ['<input>', 'rows of {"history": [past responses], "candidates": [responses]}, or - for standard input'],
    options: OPTION_TABLES.rerank,
    async run([file], settings) {
      const result = await (await import('../commands/rerank.js')).rerank(file, settings);
      await present((await import('../reports/views/rerank.js')).rerankOutput(result), settings.format);
    },
  },
  merge: {
    description: 'join the saved runs of "score --shard i/n" into one',
    argument: ['<run...>', 'the folders of all the shards'],
    options: OPTION_TABLES.merge,
    run: async (folders, settings) => (await import('../commands/merge.js')).merge(folders, settings),
  },
  metrics: {
    description: 'list the metrics, the presets and the papers to cite',
    argument: ['[id...]', 'show these metrics, with their options'],
    options: OPTION_TABLES.metrics,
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
        options: OPTION_TABLES.formatOnly,
        async run(_, { format }) {
          const { listModels } = await import('../scoring/models.js');
          await present((await modelViews()).listOutput(listModels()), format);
        },
      },
      fetch: {
        description: 'download models for use with --offline (default: those of the default preset)',
        argument: MODELS,
        options: OPTION_TABLES.models,
        async run(names, settings) {
          const result = await (await import('../commands/models.js')).fetchModels(names, settings);
          await present((await modelViews()).checkedOutput(result), settings.format);
        },
      },
      verify: {
        description: 'check downloaded models against their checksums, without the network',
        argument: MODELS,
        options: OPTION_TABLES.models,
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
        options: OPTION_TABLES.formatOnly,
        run: showCache,
      },
      clear: {
        description: 'empty the score cache, but keep the downloaded models',
        options: OPTION_TABLES.formatOnly,
        async run(input, settings) {
          (await import('../scoring/cache/folder.js')).clearCache();
          await showCache(input, settings);
        },
      },
    },
  },
  doctor: {
    description: 'show what this machine can run, and check each device against the CPU',
    options: OPTION_TABLES.doctor,
    async run(_, settings) {
      const result = await (await import('../commands/doctor.js')).doctor(settings);
      await present((await import('../reports/views/doctor.js')).doctorOutput(result), settings.format);
      if (result.passed === false)
        throw new EnvironmentError(
          'the full check failed: do not score on a device, or in a precision, that disagrees with the CPU',
        );
    },
  },
};

async function showCache(_: string[], { format }: CommandSettings): Promise<void> {
  const { describeCache } = await import('../scoring/cache/folder.js');
  await present((await modelViews()).cacheOutput(describeCache()), format);
}

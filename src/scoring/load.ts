import { InputError } from '../errors.js';
import type { Corpus } from '../hierarchy/levels.js';
import { groupBy } from '../hierarchy/units.js';
import { startDevice } from '../models/onnx/devices.js';
import { type Observer, UNOBSERVED } from '../observer.js';
import { quoted } from '../readers/fields/names.js';
import { type Input, readCorpus, type ReadOptions } from '../readers/read.js';
import { applyRatings } from '../readers/side-files/ratings/apply.js';
import { besideRatings, readRatingFiles } from '../readers/side-files/ratings/files.js';
import { assemble, checkSignatures, type NamedRun } from './assemble.js';
import { keepingNotes, scoreNew } from './corpus.js';
import type { RunPlan } from './plan.js';
import { rescore } from './rescore.js';
import type { Run } from './run.js';
import { isRunFolder } from './saved/folder.js';
import { openRun } from './saved/open.js';
import { selectMetrics } from './selection.js';

/** Scores files, folders or rows, and opens saved runs. Files beside a saved run are scored as that run was. */
export function loadRun(input: Input, plan: RunPlan, observer = UNOBSERVED): Promise<Run> {
  return keepingNotes(observer, async (noting) => {
    const { folders, others } = splitInput(input);
    const parts = await openAll(folders, plan.reading, noting);
    const known = parts.length > 0 ? parts.flatMap(({ run }) => run.metrics) : undefined;
    const selection = selectMetrics(plan.choice, known);

    if (others && selection.some(({ metric }) => metric.models)) await startDevice(plan.scoring.models);
    const ratings = await readRatingFiles(plan.reading, noting);
    const corpus = others && (await readCorpus(others, besideRatings(plan.reading, ratings), noting));
    const corpora = [...parts.map(({ run }) => run.corpus), ...(corpus ? [corpus] : [])];
    checkSystems(plan.subset.systems, corpora);
    applyRatings({ turns: corpora.flatMap(({ turns }) => turns) }, ratings, plan.reading, noting);

    const runs: NamedRun[] = [];
    for (const { name, run } of parts) {
      runs.push({
        name,
        run: await rescore({ name, run }, selectMetrics(plan.choice, [...run.metrics, ...(known ?? [])]), plan, noting),
      });
    }
    if (corpus) {
      runs.push({ name: 'the input', run: await scoreNew(corpus, selection, plan, noting) });
    }
    return runs.length === 1 ? runs[0].run : join(runs, plan, noting);
  });
}

/** The saved runs among some input, and the rest, unless there are only saved runs. */
export function splitInput(input: Input): { folders: string[]; others: Input | undefined } {
  const items: readonly unknown[] = [input].flat();
  const folders = items.filter((item): item is string => typeof item === 'string' && isRunFolder(item));
  const others = items.filter((item) => !folders.includes(item as string));
  return { folders, others: others.length > 0 || folders.length === 0 ? (others as Input) : undefined };
}

function checkSystems(wanted: readonly string[] | undefined, corpora: readonly Corpus[]): void {
  const names = corpora.flatMap(({ systems }) => systems.map(({ name }) => name));
  const unknown = wanted?.length === 0 ? '' : wanted?.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new InputError(`--systems names ${quoted([unknown])}, but the input has only ${quoted(names)}`);
}

async function openAll(folders: readonly string[], options: ReadOptions, observer: Observer): Promise<NamedRun[]> {
  const parts: NamedRun[] = [];
  for (const name of folders) {
    if (options.references ?? options.contexts) {
      throw new InputError(
        `${name} is a saved run, whose texts are fixed (give --references and --contexts with its input files)`,
      );
    }
    const run = await openRun(name);
    for (const { message, kind } of run.notes) observer.note(message, kind);
    parts.push({ name, run });
  }
  return parts;
}

/** Several runs side by side. A system that more than one of them has is told apart by the run's name. */
function join(runs: readonly NamedRun[], plan: RunPlan, observer: Observer): Run {
  const shard = runs.find(({ run }) => run.shard);
  if (shard) throw new InputError(`${shard.name} is one shard of a run (join the shards first, with "dialeval merge")`);
  if (!plan.ignoreSignatures) checkSignatures(runs, 'score them alike, or pass --ignore-signatures');

  const owners = groupBy(
    runs.flatMap(({ run }) => run.corpus.systems),
    ({ name }) => name,
  );
  const picks = runs.flatMap(({ name, run }) =>
    run.corpus.turns.map((turn) => {
      const system = turn.dialog.agent.system.name;
      return {
        run,
        turn,
        system: owners.get(system)?.length === 1 ? system : `${name.replace(/[/\\]+$/, '')}/${system}`,
      };
    }),
  );
  if (new Set(runs.map(({ run }) => JSON.stringify(run.sample))).size > 1) {
    observer.note('The runs were not sampled alike, so they may hold different dialogs.');
  }
  const metrics = [
    ...groupBy(
      runs.flatMap(({ run }) => run.metrics),
      ({ id }) => id,
    ).values(),
  ].map(([first]) => first);
  const like = {
    ...runs[0].run,
    metrics,
    sample: runs.find(({ run }) => run.sample)?.run.sample,
    sampledFrom: Object.fromEntries(runs.flatMap(({ run }) => Object.entries(run.sampledFrom ?? {}))),
  };
  return assemble(
    like,
    picks,
    runs.flatMap(({ run }) => run.corpus.sources),
    plan.reading.dataSets,
  );
}

import { join } from 'node:path';
import {
  type Baseline,
  BASELINES,
  type BaselinesResult,
  candidateRows,
  genericReplies,
  parrotReplies,
  questionsOf,
  randomReplies,
  retrieve,
} from '../analysis/baselines/baselines.js';
import { readTraining } from '../analysis/baselines/training.js';
import { InputError } from '../errors.js';
import { stopIfAborted } from '../observer.js';
import { quoted } from '../readers/fields/names.js';
import { readItems } from '../readers/side-files/references.js';
import { planOf, seedOf } from './options/plan.js';
import { OPTION_TABLES } from './options/tables.js';
import type { CallOptions, InputOptions, ModelOptions } from './options/types.js';
import { checkOutputs } from './outputs.js';
import { startCommand } from './start.js';
import { writeOutput } from './write.js';

export interface BaselinesOptions
  extends CallOptions, ModelOptions, Pick<InputOptions, 'map' | 'agentSpeaker' | 'encoding'> {
  /** The training set: conversations, or a file in the shape of the gold file. */
  train?: string;
  /** The folder to write the submissions to. */
  out?: string;
  /** The baselines to write, as a list or joined by commas; all four by default. */
  systems?: string | readonly string[];
  /** Also writes the replies of this many nearest contexts, as input for `rerank`. */
  candidates?: number;
  /** A model, or `function-words`. By default the paper's model, and function words if the Hub does not serve it. */
  styleEncoder?: string;
  /** The seed of `random`; 0 by default. */
  seed?: number;
}

/** Writes submissions that need no training, for the ids and contexts of a gold file. Its references are not read. */
export async function baselines(gold: string, options: BaselinesOptions = {}): Promise<BaselinesResult> {
  const { settings, observer } = await startCommand(OPTION_TABLES.baselines, options);
  const { train, out, candidates, styleEncoder } = settings;
  if (train === undefined || out === undefined) throw new InputError('baselines needs --train FILE and --out DIR');
  const systems = chosen(settings.systems ?? BASELINES);
  const names = candidates === undefined ? systems : [...systems, 'candidates'];
  if (candidates !== undefined && !systems.includes('retrieval'))
    throw new InputError('--candidates needs retrieval among the --systems');
  const fileOf = (name: string): string => join(out, `${name}.jsonl`);
  for (const name of names) checkOutputs([gold, train], settings, { files: { '--out': fileOf(name) } });

  const { reading, scoring } = await planOf(settings);
  const items = await readItems(gold, reading, observer);
  const questions = questionsOf(items, systems.includes('parrot') || systems.includes('retrieval'));
  const { examples, sources } = await readTraining(train, reading, observer);
  if (sources.some(({ digest }) => digest === items.digest))
    throw new InputError(`--train ${train} holds the gold file, whose references no baseline may read: leave it out`);

  const search = { count: candidates ?? 1, styleEncoder, useCache: scoring.useCache };
  const retrieved = systems.includes('retrieval')
    ? await retrieve(questions, examples, search, { ...scoring.models, observer })
    : undefined;
  const neighbours = retrieved?.neighbours ?? [];
  const replies: Record<Baseline, () => string[]> = {
    parrot: () => parrotReplies(questions),
    generic: () => genericReplies(questions, examples),
    random: () => randomReplies(questions, examples, seedOf(settings)),
    retrieval: () => neighbours.map(([{ reply }]) => reply),
  };

  await stopIfAborted(observer);
  const save = (name: string, rows: readonly object[]): string => {
    writeOutput(
      '--out',
      fileOf(name),
      rows.map((row) => `${JSON.stringify(row)}\n`),
    );
    return fileOf(name);
  };
  const rows = systems.map((system) => {
    const answers = replies[system]().map((response, place) => ({ id: questions[place].id, response }));
    return { system, file: save(system, answers), turns: answers.length };
  });
  return {
    schema: 1,
    rows,
    train: examples.length,
    encoders: retrieved?.encoders,
    candidates:
      candidates === undefined ? undefined : save('candidates', candidateRows(questions, examples, neighbours)),
    notes: observer.notes.map(({ message }) => message),
  };
}

function chosen(names: readonly string[]): Baseline[] {
  const systems = BASELINES.filter((name) => names.includes(name));
  if (systems.length > 0 && systems.length === new Set(names).size) return systems;
  throw new InputError(`--systems names ${quoted(names)}, but the baselines are ${BASELINES.join(', ')}`);
}

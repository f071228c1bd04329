import { existsSync, readFileSync } from 'node:fs';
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
import { InputError } from '../errors.js';
import { stopIfAborted } from '../observer.js';
import { quoted } from '../readers/fields/names.js';
import { readItems } from '../readers/side-files/references.js';
import { readTraining } from './inputs/training.js';
import { planOf } from './options/plan.js';
import type { Options } from './options/settings.js';
import { checkOutputs } from './outputs.js';
import { startCommand } from './start.js';
import { writeOutput } from './write.js';

export type BaselinesOptions = Options<'baselines'>;

/** Writes submissions that need no training, for the ids and contexts of a gold file. Its references are not read. */
export async function baselines(gold: string, options: BaselinesOptions = {}): Promise<BaselinesResult> {
  const { settings, observer } = await startCommand('baselines', options);
  const { train, out, candidates, styleEncoder } = settings;
  if (train === undefined || out === undefined) throw new InputError('baselines needs --train FILE and --out DIR');
  const systems = chosen(settings.systems ?? BASELINES);
  const names = candidates === undefined ? systems : [...systems, 'candidates'];
  if (candidates !== undefined && !systems.includes('retrieval'))
    throw new InputError('--candidates needs retrieval among the --systems');
  const fileOf = (name: string): string => join(out, `${name}.jsonl`);
  for (const name of names) checkOutputs(gold, settings, { files: { '--out': fileOf(name) } });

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
    random: () => randomReplies(questions, examples, settings.seed),
    retrieval: () => neighbours.map(([{ reply }]) => reply),
  };

  await stopIfAborted(observer);
  const files = new Map<string, string>();
  const add = (name: string, rows: readonly object[]): string => {
    files.set(fileOf(name), rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
    return fileOf(name);
  };
  const rows = systems.map((system) => {
    const answers = replies[system]().map((response, place) => ({ id: questions[place].id, response }));
    return { system, file: add(system, answers), turns: answers.length };
  });
  if (candidates !== undefined) add('candidates', candidateRows(questions, examples, neighbours));
  for (const [file, text] of files) {
    if (existsSync(file) && readFileSync(file, 'utf8') !== text)
      throw new InputError(
        `--out ${out} would overwrite ${file}, which holds other rows (remove it, or name another folder)`,
      );
  }
  for (const [file, text] of files) writeOutput('--out', file, text);
  return {
    schema: 1,
    rows,
    train: examples.length,
    encoders: retrieved?.encoders,
    candidates: candidates === undefined ? undefined : fileOf('candidates'),
    notes: observer.notes.map(({ message }) => message),
  };
}

function chosen(names: readonly string[]): Baseline[] {
  const systems = BASELINES.filter((name) => names.includes(name));
  if (systems.length > 0 && systems.length === new Set(names).size) return systems;
  throw new InputError(`--systems names ${quoted(names)}, but the baselines are ${BASELINES.join(', ')}`);
}

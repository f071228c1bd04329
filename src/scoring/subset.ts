import { createHash } from 'node:crypto';
import { InputError } from '../errors.js';
import { contextOf, type Corpus, type Dialog, type System, type Turn } from '../hierarchy/levels.js';
import { keyOf } from '../hierarchy/units.js';
import type { Run, Sample, Shard } from './run.js';

/** The part of the input that `--systems`, `--sample` and `--shard` ask for. */
export interface SubsetRequest {
  readonly systems?: readonly string[];
  readonly sample?: Sample;
  readonly shard?: Pick<Shard, 'index' | 'count'>;
}

/** The turns that are left, and what a run records of that. */
export interface Subset extends Pick<Run, 'sample' | 'sampledFrom' | 'shard'> {
  readonly turns: readonly Turn[];
}

const dialogsOf = ({ agents }: System): Dialog[] => agents.flatMap(({ dialogs }) => dialogs);

export function parseShard(text: string): { index: number; count: number } {
  const [index, count] = (/^(\d+)\/(\d+)$/.exec(text) ?? []).slice(1).map(Number);
  if (!(index >= 1 && index <= count))
    throw new InputError(`--shard ${text} must be i/n, with i from 1 to n (try 1/4)`);
  return { index, count };
}

/** Gives `undefined` if all the turns are to be scored. */
export function subsetOf(corpus: Corpus, { systems: names, sample, shard: part }: SubsetRequest): Subset | undefined {
  if (!names && !sample && !part) return undefined;
  const systems = corpus.systems.filter(({ name }) => names?.includes(name) ?? true);
  const turnsOf = (system: System): number => dialogsOf(system).reduce((sum, { turns }) => sum + turns.length, 0);
  const kept = new Set(
    systems.flatMap((system) => {
      const dialogs = sample ? draw(dialogsOf(system), sample) : dialogsOf(system);
      // Dealt in turn within each system, so that systems which share references meet them in one shard.
      return part ? dialogs.filter((_, place) => place % part.count === part.index - 1) : dialogs;
    }),
  );
  const turns = corpus.turns.filter(({ dialog }) => kept.has(dialog));
  return {
    turns,
    sample,
    sampledFrom: sample && Object.fromEntries(systems.map((system) => [system.name, turnsOf(system)])),
    shard: part && { ...part, digest: digestOf(corpus), positions: turns.map(({ index }) => index) },
  };
}

function digestOf({ turns }: Corpus): string {
  const hash = createHash('sha256');
  for (const turn of turns) {
    hash.update(
      JSON.stringify([keyOf(turn, 'turn'), turn.context?.text, turn.response, turn.references, turn.ratings]),
    );
  }
  return hash.digest('hex');
}

/** The dialogs whose identities hash lowest, so that systems draw the same ones, in whatever order their rows came. */
function draw(dialogs: readonly Dialog[], { dialogs: size, seed }: Sample): Dialog[] {
  const occurrences = new Map<string, number>();
  const tickets = dialogs.map((dialog) => {
    const [first] = dialog.turns;
    const identity = JSON.stringify(
      dialog.named ? dialog.name : [contextOf(first).map(({ text }) => text), first.references],
    );
    const occurrence = occurrences.get(identity) ?? 0;
    occurrences.set(identity, occurrence + 1);
    return {
      dialog,
      ticket: createHash('sha256').update(`${seed} ${occurrence} ${identity}`).digest().readUIntBE(0, 6),
    };
  });
  return tickets
    .sort((a, b) => a.ticket - b.ticket)
    .slice(0, size)
    .map(({ dialog }) => dialog);
}

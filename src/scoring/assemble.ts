import { InputError } from '../errors.js';
import { CorpusBuilder, rowOf } from '../hierarchy/builder.js';
import type { Corpus, Source, Turn } from '../hierarchy/levels.js';
import { copyRecord, emptyScored, record, type Run } from './run.js';
import { signatureDifferences } from './signature.js';

/** A turn of some run, and the system and source that it is to have in place of its own. */
export interface PickedTurn {
  readonly run: Run;
  readonly turn: Turn;
  readonly system?: string;
  readonly source?: Source;
}

/** A run, and what to call it in a message. */
export interface NamedRun {
  readonly name: string;
  readonly run: Run;
}

/** A corpus of copies of some turns, in their order. */
export function copyTurns(
  picks: readonly Omit<PickedTurn, 'run'>[],
  sources: readonly Source[],
  dataSets?: boolean,
): Corpus {
  const builder = new CorpusBuilder(dataSets);
  for (const { turn, system, source } of picks) {
    const row = rowOf(turn);
    builder.add({ ...row, system: system ?? row.system }, source ?? turn.source, turn.index + 1);
  }
  return builder.finish(sources);
}

/** One run of the picked turns and their statistics, with the metrics of `like`. */
export function assemble(like: Run, picks: readonly PickedTurn[], sources: readonly Source[], dataSets?: boolean): Run {
  const metrics = like.metrics.map((original) => {
    const { id } = original;
    const scored = emptyScored(original, picks.length);
    picks.forEach(({ run, turn }, index) => {
      const from = run.metrics.find((each) => each.id === id);
      if (from) copyRecord(from, turn.index, scored, index);
      else record(scored, index, 'not_scored');
    });
    return scored;
  });
  const predictions = picks.some(({ run }) => run.predictions)
    ? picks.map(({ run, turn }) => run.predictions?.[turn.index])
    : undefined;
  return { ...like, corpus: copyTurns(picks, sources, dataSets), metrics, predictions };
}

/** Refuses runs whose values for one metric were made in different ways. */
export function checkSignatures([first, ...others]: readonly NamedRun[], remedy: string): void {
  for (const { name, run } of others) {
    for (const { id, signature } of run.metrics) {
      const theirs = first.run.metrics.find((scored) => scored.id === id)?.signature ?? signature;
      if (theirs === signature) continue;
      const differences = signatureDifferences(theirs, signature).join('; ');
      throw new InputError(`${id} differs between ${first.name} and ${name} in ${differences} (${remedy})`);
    }
  }
  if (others.length > 1) checkSignatures(others, remedy);
}

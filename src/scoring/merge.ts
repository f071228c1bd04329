import { InputError } from '../errors.js';
import { definitionOf } from '../metrics/custom.js';
import { recording, UNOBSERVED } from '../observer.js';
import { assemble, checkSignatures, type NamedRun } from './assemble.js';
import type { Run, Shard } from './run.js';

type NamedShard = NamedRun & { shard: Shard };

/** What all the shards of one run have in common, by the name that a message gives it. */
const COMMON: Record<string, (part: NamedShard) => unknown> = {
  'numbers of shards': ({ shard }) => shard.count,
  input: ({ run, shard }) => [shard.digest, run.corpus.sources.map(({ digest }) => digest)],
  metrics: ({ run }) => run.metrics.map(({ id }) => id).sort(),
  'directions or ranges of custom metrics': ({ run }) =>
    run.metrics.flatMap(({ metric }) => JSON.stringify(definitionOf(metric)) ?? []).sort(),
  samples: ({ run }) => run.sample,
};

/** The run that the whole input would have given, from all of its shards. */
export function mergeShards(runs: readonly NamedRun[]): Run {
  const parts = runs.map(({ name, run }): NamedShard => {
    if (!run.shard)
      throw new InputError('this run is not a shard (make shards with "dialeval score --shard i/n")', { file: name });
    return { name, run, shard: run.shard };
  });
  checkComplete(parts);
  checkSignatures(parts, 'score every shard with the same options');

  const [{ run: first }] = parts;
  const picks = parts
    .flatMap(({ run, shard }) =>
      run.corpus.turns.map((turn) => ({
        run,
        turn,
        source: first.corpus.sources[run.corpus.sources.indexOf(turn.source)],
        position: shard.positions[turn.index],
      })),
    )
    .sort((a, b) => a.position - b.position);
  const merged = recording(UNOBSERVED);
  for (const { run, shard } of parts) {
    for (const { kind, message } of run.notes) {
      const holdsForAll =
        kind === 'run' && parts.every((part) => part.run.notes.some((note) => note.message === message));
      merged.note(holdsForAll ? message : `Shard ${shard.index}: ${message}`, kind);
    }
  }
  const device = [...new Set(parts.flatMap(({ run }) => run.device ?? []))].join(', ') || undefined;
  return { ...assemble(first, picks, first.corpus.sources), shard: undefined, device, notes: merged.notes };
}

function checkComplete(parts: readonly NamedShard[]): void {
  const [first] = parts;
  for (const part of parts) {
    for (const [what, of] of Object.entries(COMMON)) {
      if (JSON.stringify(of(part)) === JSON.stringify(of(first))) continue;
      throw new InputError(
        `${first.name} and ${part.name} were made with different ${what} (give the shards of one run)`,
      );
    }
    const twin = parts.find(({ shard }) => shard.index === part.shard.index);
    if (twin && twin !== part) {
      throw new InputError(
        `${twin.name} and ${part.name} are both shard ${part.shard.index}/${part.shard.count} (give each shard once)`,
      );
    }
  }
  const { count } = first.shard;
  const missing = Array.from({ length: count }, (_, at) => at + 1).filter(
    (index) => !parts.some(({ shard }) => shard.index === index),
  );
  if (missing.length > 0) {
    throw new InputError(
      `missing shards: ${missing.map((index) => `${index}/${count}`).join(', ')} (score them, and give all ${count})`,
    );
  }
}

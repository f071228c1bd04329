import type { Note } from '../observer.js';
import { type Run, type Sample, signaturesOf } from '../scoring/run.js';

/** What every result says of the run behind it. */
export interface Provenance {
  /** For each metric, all that can change its value. */
  signatures: Record<string, string>;
  notes: string[];
  /** Rows left out under `--skip-invalid`. */
  skipped: number;
  sample?: Sample;
  /** `i/n`, if the run is one shard. */
  shard?: string;
}

/** `notes` are those of the whole command so far. */
export function provenanceOf(run: Run, notes: readonly Note[]): Provenance {
  const { corpus, sample, shard } = run;
  return {
    signatures: signaturesOf(run),
    notes: notes.map(({ message }) => message),
    skipped: corpus.sources.reduce((sum, { skipped }) => sum + skipped, 0),
    ...(sample && { sample }),
    ...(shard && { shard: `${shard.index}/${shard.count}` }),
  };
}

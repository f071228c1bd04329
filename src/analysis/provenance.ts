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

export function provenanceOf(run: Run): Provenance {
  const { notes, corpus, sample, shard } = run;
  return {
    signatures: signaturesOf(run),
    notes: [...notes],
    skipped: corpus.sources.reduce((sum, { skipped }) => sum + skipped, 0),
    ...(sample && { sample }),
    ...(shard && { shard: `${shard.index}/${shard.count}` }),
  };
}

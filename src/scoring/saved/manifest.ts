import { createHash } from 'node:crypto';
import type { Call } from '../../hierarchy/call.js';
import type { Fields, Predictions, Ratings, Source, Speaker } from '../../hierarchy/levels.js';
import type { CustomDefinition } from '../../metrics/custom.js';
import type { TurnPredictions } from '../../metrics/metric.js';
import type { OptionValues } from '../../metrics/options.js';
import type { Note } from '../../observer.js';
import type { Run, Sample, Shard } from '../run.js';

/** What a saved run holds. A change to these shapes needs a new version, and `openRun` has to read all the old ones. */
export const FORMAT_VERSION = 2;

/** The two files that a run is opened from. The four tables of values are for notebooks, and are never read back. */
export const RECORDS = 'records.arrow';
export const VOCABULARY = 'vocabulary.arrow';

/** The name in the vocabulary, in place of a metric's id, of the texts that records refer to. */
export const SHARED_TEXTS = '';

/** `run.json`. */
export interface Manifest {
  format: string;
  format_version: number;
  dialeval_version: string;
  /** Also in the metadata of each file, so that files of two runs are never read as one. */
  id: string;
  signatures: Record<string, string>;
  metrics: { id: string; version: number; options: OptionValues; custom?: CustomDefinition }[];
  counts: Record<string, number>;
  inputs: Source[];
  preset?: string;
  resources: readonly string[];
  /** Releases up to 0.2 did not write this. */
  raw?: boolean;
  device?: string;
  sample?: Sample;
  sampled_from?: Run['sampledFrom'];
  shard?: Omit<Shard, 'positions'>;
  notes: readonly string[];
  /** The kind of each note. Format 1 has none. */
  note_kinds?: readonly Note['kind'][];
  /** Each file's size in bytes. */
  files: Record<string, number>;
  /** The SHA-256 of each file and, under `settings`, the `settingsDigest`. Format 1 has none. */
  checksums?: Record<string, string>;
}

/** The digest of the parts of a manifest that values and checks are computed from. */
export function settingsDigest({ metrics, counts, preset, sample, sampled_from, shard }: Manifest): string {
  const settings = [
    metrics.map(({ id, options, custom }) => [id, options, custom]),
    counts,
    preset,
    sample,
    sampled_from,
    shard,
  ];
  return createHash('sha256').update(JSON.stringify(settings)).digest('hex');
}

/** One turn, as JSON in the column `record`. What is empty is left out. */
export interface TurnRecord {
  system: string;
  agent: string;
  dialog: string;
  numbered?: true;
  turn: number;
  id?: string;
  /** An index into the manifest's `inputs`. */
  source: number;
  line?: number;
  /** The turn's place in the whole input, in a shard. */
  position?: number;
  /** The index of an earlier record whose context and response come before `utterances`. */
  continues?: number;
  utterances: [Speaker, string][];
  response: string;
  references?: readonly string[];
  ratings?: Ratings;
  /** From format 2 on, each text in `meta` and `call` is the number of a shared text, so that it is saved once. */
  meta?: Fields<unknown>;
  call?: Call;
  signals?: Predictions;
  referenceSignals?: Predictions;
  predicted?: TurnPredictions;
  /** With a dialog's last turn. */
  dialogRatings?: Ratings;
  closing?: readonly string[];
  /** For each metric that the turn adds no statistics to, why. */
  reasons?: Record<string, string>;
  /** By metric. */
  evidence?: Record<string, string>;
}

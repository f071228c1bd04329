import type { RecordBatch, Vector } from 'apache-arrow';
import { readFileSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { DialevalError, InputError, messageOf } from '../../errors.js';
import { CorpusBuilder } from '../../hierarchy/builder.js';
import { mapTexts } from '../../hierarchy/call.js';
import type { Source, Utterance } from '../../hierarchy/levels.js';
import { savedCustomMetric } from '../../metrics/custom.js';
import { isJudged, savedJudgeMetric } from '../../metrics/judge/index.js';
import type { Metric, TurnPredictions } from '../../metrics/metric.js';
import { defaultsOf } from '../../metrics/options.js';
import { findMetric } from '../../metrics/registry.js';
import { sha256Of } from '../../models/model-file.js';
import { emptyScored, record, type Run, type ScoredMetric } from '../run.js';
import { FORMAT_NAME, isRunFolder, RUN_MANIFEST, savedPath } from './folder.js';
import {
  FORMAT_VERSION,
  type Manifest,
  RECORDS,
  settingsDigest,
  SHARED_TEXTS,
  type TurnRecord,
  VOCABULARY,
} from './manifest.js';

/** Reads a saved run whole. It needs no model and no lexicon. */
export async function openRun(folder: string): Promise<Run> {
  if (!isRunFolder(folder))
    throw new InputError('this is not a saved run (make one with "dialeval score INPUT --out DIR")', { file: folder });
  try {
    return await read(folder, readManifest(folder));
  } catch (error) {
    if (error instanceof DialevalError) throw error;
    throw new InputError(`this saved run is damaged: ${messageOf(error)} (copy it again, or score its input again)`, {
      file: folder,
    });
  }
}

function metricOf({ id, custom }: Manifest['metrics'][number]): Metric {
  if (!custom) return findMetric(id);
  return isJudged({ id }) ? savedJudgeMetric(id, custom) : savedCustomMetric(id, custom);
}

function readManifest(folder: string): Manifest {
  const manifest = JSON.parse(readFileSync(savedPath(folder, RUN_MANIFEST), 'utf8')) as Manifest;
  if (manifest.format !== FORMAT_NAME) throw new Error(`${RUN_MANIFEST} was not written by dialeval`);
  const newer =
    manifest.format_version > FORMAT_VERSION ||
    manifest.metrics.some((saved) => saved.version > metricOf(saved).version);
  if (newer) {
    throw new InputError(`this run was saved by a newer dialeval, ${manifest.dialeval_version} (upgrade to open it)`, {
      file: folder,
    });
  }
  const { files, checksums } = manifest;
  const hasChecksums = checksums !== undefined || manifest.format_version !== 1;
  if (hasChecksums && checksums?.settings !== settingsDigest(manifest)) throw new Error(`${RUN_MANIFEST} was changed`);
  for (const [name, size] of Object.entries(files)) {
    const path = savedPath(folder, name);
    if (statSync(path).size !== size) throw new Error(`${name} is not the ${size} bytes that were saved`);
    if (hasChecksums && sha256Of(path) !== checksums?.[name]) throw new Error(`${name} is not as it was saved`);
  }
  return manifest;
}

async function* batches(folder: string, name: string, { id }: Manifest): AsyncGenerator<RecordBatch> {
  const { readBatches } = await import('./table-file.js');
  const file = await open(savedPath(folder, name));
  try {
    for await (const batch of await readBatches(file)) {
      if (batch.schema.metadata.get('run') !== id) throw new Error(`${name} belongs to another run`);
      // For a file with no rows, the reader makes up a batch that has no buffers.
      if (batch.numRows > 0) yield batch;
    }
  } finally {
    await file.close();
  }
}

const column = (batch: RecordBatch, name: string): Vector => batch.getChild(name) as Vector;

async function read(folder: string, manifest: Manifest): Promise<Run> {
  const { inputs, counts, signatures, preset, resources, device, sample, shard, notes } = manifest;
  const metrics = manifest.metrics.map((saved) => {
    const metric = metricOf(saved);
    const options = { ...defaultsOf(metric.options), ...saved.options };
    return emptyScored({ metric, version: saved.version, options, signature: signatures[saved.id] }, counts.turns);
  });
  const vocabularies = new Map([SHARED_TEXTS, ...metrics.map(({ id }) => id)].map((id) => [id, [] as string[]]));
  for await (const batch of batches(folder, VOCABULARY, manifest)) {
    const [ids, items] = ['metric', 'item'].map((name) => column(batch, name).toArray() as string[]);
    ids.forEach((id, row) => vocabularies.get(id)?.push(items[row]));
  }

  const texts = (vocabularies.get(SHARED_TEXTS) ?? []).map((json) => JSON.parse(json) as string);
  const textOf = (saved: string): string => (manifest.checksums ? texts[Number(saved)] : saved);

  const builder = new CorpusBuilder();
  const predictions: (TurnPredictions | undefined)[] = [];
  const positions: number[] = [];
  const { turns } = builder;
  for await (const batch of batches(folder, RECORDS, manifest)) {
    const first = turns.length;
    const records = Array.from(column(batch, 'record'), (text) => JSON.parse(text as string) as TurnRecord);
    for (const saved of records) {
      const before = saved.continues === undefined ? undefined : turns[saved.continues];
      const earlier: Utterance | undefined = before && {
        speaker: 'agent',
        text: before.response,
        previous: before.context,
      };
      const context = saved.utterances.map(([speaker, text]) => ({ speaker, text }));
      const [meta, call] = [mapTexts(saved.meta, textOf), mapTexts(saved.call, textOf)];
      builder.add({ ...saved, earlier, context, meta, call }, inputs[saved.source], turns.length + 1);
      predictions.push(saved.predicted);
      if (saved.position !== undefined) positions.push(saved.position);
    }
    for (const scored of metrics) readStatistics(scored, batch, records, first, vocabularies.get(scored.id) ?? []);
  }
  if (turns.length !== counts.turns) throw new Error(`it holds ${turns.length} of its ${counts.turns} turns`);
  return {
    corpus: builder.finish(inputs),
    metrics,
    predictions: predictions.some(Boolean) ? predictions : undefined,
    preset,
    resourceFlags: resources,
    // Releases up to 0.2 said only in a note, and in these words, that they had taken something off.
    raw: manifest.raw ?? (notes.some((note) => note.includes('(--raw keeps it)')) ? false : undefined),
    device,
    sample,
    sampledFrom: manifest.sampled_from,
    shard: shard && { ...shard, positions },
    notes: notes.map((message, place) => ({ kind: manifest.note_kinds?.[place] ?? 'turns', message })),
  };
}

function readStatistics(
  scored: ScoredMetric,
  batch: RecordBatch,
  records: readonly TurnRecord[],
  first: number,
  vocabulary: readonly string[],
): void {
  const [lists] = column(batch, `statistics.${scored.id}`).data;
  const offsets = lists.valueOffsets as Int32Array;
  const values = lists.children[0].values as Float64Array | Uint32Array;
  records.forEach(({ reasons, evidence }, row) => {
    const numbers = values.subarray(offsets[row], offsets[row + 1]);
    const statistics = scored.kind === 'sums' ? numbers : Array.from(numbers, (item) => vocabulary[item]);
    record(scored, first + row, reasons?.[scored.id] ?? statistics);
    if (evidence?.[scored.id] !== undefined) scored.evidence.set(first + row, evidence[scored.id]);
  });
}

export const savedMetricIds = (folder: string): string[] =>
  listedIn(folder, ({ metrics }) => metrics.map(({ id }) => id));

/** The files that a saved run was scored from. */
export const savedSources = (folder: string): Source[] => listedIn(folder, ({ inputs }) => [...inputs]);

/** A list from a saved run, without opening it. A damaged run has none, and is refused when it is opened. */
function listedIn<Item>(folder: string, listOf: (manifest: Manifest) => Item[]): Item[] {
  try {
    return listOf(JSON.parse(readFileSync(savedPath(folder, RUN_MANIFEST), 'utf8')) as Manifest);
  } catch {
    return [];
  }
}

import { randomUUID } from 'node:crypto';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LEVELS } from '../../hierarchy/levels.js';
import { countUnits } from '../../hierarchy/units.js';
import { definitionOf } from '../../metrics/custom.js';
import { sha256Of } from '../../models/model-file.js';
import { VERSION } from '../../package.js';
import { type Run, signaturesOf } from '../run.js';
import { FORMAT_NAME, RESULT_MANIFEST, RUN_MANIFEST, saveFiles } from './folder.js';
import { FORMAT_VERSION, type Manifest, RECORDS, settingsDigest, VOCABULARY } from './manifest.js';
import { recordsTable, type SharedTexts, vocabularyTable } from './records.js';
import { type FileTable, writeArrow } from './table-file.js';
import { valueTable } from './value-tables.js';

/** Saves a run in a folder, whole or not at all. `parquet` saves each table as Parquet too. */
export async function saveRun(folder: string, run: Run, parquet = false): Promise<void> {
  const { corpus, metrics, preset, resourceFlags, device, sample, shard, notes } = run;
  const id = randomUUID();
  const signatures = signaturesOf(run);
  const metadata = { run: id, format_version: String(FORMAT_VERSION), signatures: JSON.stringify(signatures) };
  const tables = Object.fromEntries(LEVELS.map((level) => [`${level}s`, valueTable(run, level, metadata)]));

  await saveTablesAnd(folder, tables, parquet, (staging) => {
    const texts: SharedTexts = new Map();
    writeArrow(join(staging, RECORDS), recordsTable(run, texts, metadata));
    writeArrow(join(staging, VOCABULARY), vocabularyTable(run, texts, metadata));
    const files = [...Object.keys(tables).map((name) => `${name}.arrow`), RECORDS, VOCABULARY];
    const manifest: Manifest = {
      format: FORMAT_NAME,
      format_version: FORMAT_VERSION,
      dialeval_version: VERSION,
      id,
      signatures,
      metrics: metrics.map(({ id, version, options, metric }) => ({
        id,
        version,
        options,
        custom: definitionOf(metric),
      })),
      counts: { ...countUnits(corpus), skipped: corpus.sources.reduce((sum, { skipped }) => sum + skipped, 0) },
      inputs: [...corpus.sources],
      preset,
      resources: resourceFlags,
      raw: run.raw,
      device,
      sample,
      sampled_from: run.sampledFrom,
      shard: shard && { index: shard.index, count: shard.count, digest: shard.digest },
      notes: notes.map(({ message }) => message),
      note_kinds: notes.map(({ kind }) => kind),
      files: Object.fromEntries(files.map((name) => [name, statSync(join(staging, name)).size])),
    };
    const checksums = Object.fromEntries(files.map((name) => [name, sha256Of(join(staging, name))]));
    writeJson(join(staging, RUN_MANIFEST), {
      ...manifest,
      checksums: { ...checksums, settings: settingsDigest(manifest) },
    });
  });
}

/** Saves an analysis: its tables, and its JSON as `result.json`. The folder may also hold the run. */
export async function saveResult<Row>(
  folder: string,
  tables: Record<string, FileTable<Row>>,
  result: object,
  parquet: boolean,
): Promise<void> {
  await saveTablesAnd(folder, tables, parquet, (staging) =>
    writeJson(join(staging, RESULT_MANIFEST), { format: FORMAT_NAME, ...result }),
  );
}

function saveTablesAnd<Row>(
  folder: string,
  tables: Record<string, FileTable<Row>>,
  parquet: boolean,
  writeRest: (staging: string) => void,
): Promise<void> {
  const write = async (staging: string): Promise<void> => {
    for (const [name, table] of Object.entries(tables)) {
      writeArrow(join(staging, `${name}.arrow`), table);
      if (parquet) await (await import('./parquet.js')).writeParquet(join(staging, `${name}.parquet`), table);
    }
    writeRest(staging);
  };
  return saveFiles(
    folder,
    write,
    Object.keys(tables).map((name) => `${name}.parquet`),
  );
}

function writeJson(path: string, value: object): void {
  writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`, { flush: true });
}

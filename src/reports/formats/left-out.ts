import type { Provenance } from '../../analysis/provenance.js';
import type { Cell, Output } from '../table.js';

interface LeftOut {
  sentence: string;
  columns: Record<string, Cell>;
}

/** Each way in which a result rests on less than all the input. Every format has to show these. */
export function partsLeftOut(output: Output): LeftOut[] {
  const { skipped, sample, shard } = output.json as Partial<Provenance>;
  const parts: LeftOut[] = [];
  if (skipped) parts.push({ sentence: `Invalid rows skipped: ${skipped}.`, columns: { skipped } });
  if (sample) {
    parts.push({
      sentence: `A sample of up to ${sample.dialogs} dialogs per system, seed ${sample.seed}.`,
      columns: { sample: sample.dialogs, sample_seed: sample.seed },
    });
  }
  if (shard) parts.push({ sentence: `Shard ${shard} alone.`, columns: { shard } });
  return parts;
}

/** The lines under the tables. */
export function footerOf(output: Output): string[] {
  return [...(output.footer ?? []), ...partsLeftOut(output).map(({ sentence }) => sentence)];
}

import { groupBy } from '../../hierarchy/units.js';
import { meanOf } from '../../stats/correlation.js';
import type { CorrelationRow } from './correlations.js';
import { signOf, type Scorer } from './scorers.js';

/** A metric's mean Spearman over the dimensions in which it has one. */
export interface MeanRow {
  group?: string;
  metric: string;
  /** The mean over dimensions, then over data sets: DSTC10's rule. */
  by_dataset: number | null;
  /** The flat mean over all dimensions of all data sets. */
  by_column: number | null;
  partial_by_dataset?: number | null;
  /** The dimensions behind the means. */
  columns: number;
  /** By `by_dataset`. `null` for a metric that lacks a dimension which another has, or outside scores with gaps. */
  rank: number | null;
}

/** A metric's mean Spearman over one data set's dimensions. */
export interface DatasetRow extends Pick<
  CorrelationRow,
  'group' | 'dataset' | 'rated' | 'metric' | 'spearman' | 'partial'
> {
  columns: number;
}

/** The means of one group's rows, best first. */
export function meansOf(rows: readonly CorrelationRow[], scorers: readonly Scorer[]): MeanRow[] {
  const defined = rows.filter((row) => row.spearman !== null);
  const allColumns = new Set(defined.map((row) => JSON.stringify([row.dataset, row.rated, row.dimension]))).size;
  const byMetric = groupBy(rows, (row) => row.metric);
  const entries = scorers.map((scorer) => {
    const own = byMetric.get(scorer.id) ?? [];
    const values = own.flatMap((row) => row.spearman ?? []);
    const mean = byDataset(own, 'spearman');
    const isComplete = values.length === allColumns && !own.some((row) => row.missing);
    return { scorer, own, values, mean, merit: mean !== null && isComplete ? signOf(scorer) * mean : null };
  });
  const means = entries.map(({ scorer, own, values, mean, merit }): MeanRow => ({
    ...(rows[0].group !== undefined && { group: rows[0].group }),
    metric: scorer.id,
    by_dataset: mean,
    by_column: meanOfDefined(values),
    ...(rows[0].partial !== undefined && { partial_by_dataset: byDataset(own, 'partial') }),
    columns: values.length,
    rank: merit === null ? null : 1 + entries.filter((other) => other.merit !== null && other.merit > merit).length,
  }));
  const last = scorers.length + 1;
  return means.sort((a, b) => (a.rank ?? last) - (b.rank ?? last));
}

/** A file's turn ratings and its dialog ratings are two data sets, as FED's are in DSTC10. */
export function datasetMeansOf(rows: readonly CorrelationRow[]): DatasetRow[] {
  const sets = groupBy(rows, ({ group, dataset, rated, metric }) => JSON.stringify([group, dataset, rated, metric]));
  return Array.from(sets.values(), (members) => {
    const [{ group, dataset, rated, metric, partial }] = members;
    return {
      ...(group !== undefined && { group }),
      dataset,
      rated,
      metric,
      spearman: meanOfDefined(members.map((row) => row.spearman)),
      ...(partial !== undefined && { partial: meanOfDefined(members.map((row) => row.partial)) }),
      columns: members.filter((row) => row.spearman !== null).length,
    };
  });
}

function byDataset(rows: readonly CorrelationRow[], statistic: 'spearman' | 'partial'): number | null {
  return meanOfDefined(datasetMeansOf(rows).map((set) => set[statistic]));
}

function meanOfDefined(values: readonly (number | null | undefined)[]): number | null {
  const defined = values.flatMap((value) => value ?? []);
  return defined.length > 0 ? meanOf(defined) : null;
}

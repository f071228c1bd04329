import type { CorrelateResult } from '../../analysis/agreement/correlate.js';
import type { CeilingRow, CorrelationRow, MetricPairRow } from '../../analysis/agreement/correlations.js';
import type { DimensionKey } from '../../analysis/agreement/dimensions.js';
import type { DatasetRow, MeanRow } from '../../analysis/agreement/means.js';
import { BASELINE } from '../../analysis/agreement/scorers.js';
import type { SubmissionRow } from '../../analysis/agreement/submission.js';
import { groupBy } from '../../hierarchy/units.js';
import { SIGNIFICANCE } from '../../stats/holm.js';
import { boundColumns, fieldColumns, showInterval, showP, threeDecimals } from '../fields.js';
import type { Format } from '../formats/index.js';
import { type RecordColumn, tableOf } from '../records.js';
import type { Output, Table } from '../table.js';
import { correlationPaperTables } from './correlations-paper.js';

const keyColumns = <Row extends DimensionKey>(): RecordColumn<Row>[] =>
  fieldColumns<DimensionKey>('text', ['group', 'dataset', 'dimension', 'level', 'rated']);

/** The result as flat tables, for CSV and Arrow. */
export function correlationTables({ rows, datasets, means, pairs, ceilings }: CorrelateResult): Record<string, Table> {
  return {
    correlations: tableOf('Correlations', rows, [
      ...keyColumns(),
      ...fieldColumns<CorrelationRow>('text', ['metric']),
      ...fieldColumns<CorrelationRow>('integer', ['n']),
      ...fieldColumns<CorrelationRow>('number', ['spearman']),
      ...boundColumns<CorrelationRow>('ci', (row) => row.ci),
      ...fieldColumns<CorrelationRow>('number', ['p', 'p_by_dialog']),
      ...(['pearson', 'kendall', 'partial'] as const).flatMap((name) => [
        ...fieldColumns<CorrelationRow>('number', [name]),
        ...boundColumns<CorrelationRow>(`${name}_ci`, (row) => row[`${name}_ci`]),
        ...fieldColumns<CorrelationRow>('number', [`${name}_p`]),
      ]),
      ...fieldColumns<CorrelationRow>('integer', ['dialogs', 'missing']),
      ...fieldColumns<CorrelationRow>('text', ['reason']),
    ]),
    datasets: tableOf('Data sets', datasets, [
      ...fieldColumns<DatasetRow>('text', ['group', 'dataset', 'rated', 'metric']),
      ...fieldColumns<DatasetRow>('number', ['spearman', 'partial']),
      ...fieldColumns<DatasetRow>('integer', ['columns']),
    ]),
    means: meansTable(means),
    pairs: tableOf('Pairs', pairs, [...keyColumns(), ...PAIR_COLUMNS]),
    ceilings: tableOf('Ceilings', ceilings, [
      ...keyColumns(),
      ...fieldColumns<CeilingRow>('integer', ['n']),
      ...fieldColumns<CeilingRow>('number', ['raters', 'spearman', 'reliability', 'ceiling']),
    ]),
  };
}

/** A table for each dimension, then the means. `allPairs` adds each dimension's tests between metrics. */
export function correlationOutput(result: CorrelateResult, allPairs = false, format?: Format): Output {
  if (result.paper && (format === 'latex' || format === 'markdown'))
    return { json: result, tables: correlationPaperTables(result) };
  const idOf = ({ group, dataset, dimension, rated }: DimensionKey): string =>
    JSON.stringify([group, dataset, dimension, rated]);
  const [rows, pairs] = [groupBy(result.rows, idOf), groupBy(result.pairs, idOf)];
  const tables = result.ceilings.flatMap((ceiling) => {
    const [own, tests] = [rows.get(idOf(ceiling)) ?? [], pairs.get(idOf(ceiling)) ?? []];
    const title = titleOf(ceiling);
    const rest = ceiling.spearman === null ? '' : `, one rater ${ceiling.spearman.toFixed(2)}`;
    const raters = ceiling.ceiling === null ? '' : `; ceiling ${ceiling.ceiling.toFixed(2)}${rest}`;
    return [
      dimensionTable(title + raters, own, tests),
      ...(result.partial === undefined
        ? []
        : [partialTable(`${title}, holding ${result.partial} constant`, own, result.partial)]),
      ...(allPairs ? [tableOf(`${title}, a against b`, tests, PAIR_COLUMNS)] : []),
    ].filter((table) => [...table.rows()].length > 0);
  });
  const ranked = result.ceilings.length > 1 || result.means.length > 1;
  return {
    json: result,
    tables: [...tables, ...datasetsTable(result.datasets), ...(ranked ? [meansTable(result.means)] : [])],
    csv: correlationTables(result).correlations,
    footer: [...footerOf(result)],
  };
}

function titleOf({ group, dataset, dimension, level, rated }: DimensionKey): string {
  const units = level === rated ? `${level}s` : `${level}s, from ${rated} ratings`;
  return `${dataset}${group === undefined ? '' : `, ${group}`}: ${dimension} (${units})`;
}

const METRIC: RecordColumn<CorrelationRow> = { name: 'metric', type: 'text', key: true, of: (row) => row.metric };

function dimensionTable(title: string, rows: readonly CorrelationRow[], pairs: readonly MetricPairRow[]): Table {
  const mark = ({ metric }: CorrelationRow): string => {
    const test = pairs.find(({ a, b }) => a === metric && b === BASELINE);
    if (!test?.delta || test.p_adjusted === null || test.p_adjusted >= SIGNIFICANCE) return '';
    return test.delta > 0 ? ' ▲' : ' ▼';
  };
  return tableOf(title, rows, [
    { ...METRIC, of: (row) => row.metric + mark(row) },
    { name: 'n', type: 'integer', of: (row) => row.n },
    { name: 'spearman', label: 'rho', type: 'number', show: threeDecimals, of: (row) => row.spearman },
    { name: '95% interval', type: 'text', of: (row) => row.reason?.replaceAll('_', ' ') ?? showInterval(row.ci) },
    { name: 'p', type: 'number', show: showP, of: (row) => row.p_by_dialog ?? row.p },
    { name: 'pearson', label: 'r', type: 'number', show: threeDecimals, of: (row) => row.pearson },
    { name: 'kendall', label: 'tau', type: 'number', show: threeDecimals, of: (row) => row.kendall },
  ]);
}

function partialTable(title: string, rows: readonly CorrelationRow[], held: string): Table {
  const others = rows.filter(({ metric }) => metric !== held);
  return tableOf(title, others, [
    METRIC,
    { name: 'partial rho', type: 'number', show: threeDecimals, of: (row) => row.partial },
    { name: '95% interval', type: 'text', of: (row) => showInterval(row.partial_ci ?? null) },
    { name: 'p', type: 'number', show: showP, of: (row) => row.partial_p },
  ]);
}

const PAIR_COLUMNS: RecordColumn<MetricPairRow>[] = [
  ...fieldColumns<MetricPairRow>('text', ['a', 'b'], { key: true }),
  ...fieldColumns<MetricPairRow>('integer', ['n']),
  ...fieldColumns<MetricPairRow>('number', ['delta'], { show: threeDecimals }),
  ...fieldColumns<MetricPairRow>('number', ['p', 'p_adjusted'], { show: showP }),
];

/** A row for each data set and a column for each metric, where there are several data sets. */
function datasetsTable(datasets: readonly DatasetRow[]): Table[] {
  if (new Set(datasets.map(({ dataset, rated }) => `${rated} ${dataset}`)).size < 2) return [];
  const sets = [...groupBy(datasets, ({ group, dataset, rated }) => JSON.stringify([group, dataset, rated])).values()];
  const table = tableOf("Mean Spearman over each data set's dimensions", sets, [
    { name: 'group', type: 'text', key: true, of: ([{ group }]) => group },
    { name: 'dataset', type: 'text', key: true, of: ([{ dataset, rated }]) => `${dataset} (${rated}s)` },
    ...sets[0].map(({ metric }, place): RecordColumn<DatasetRow[]> => ({
      name: metric,
      type: 'number',
      show: threeDecimals,
      of: (set) => set[place].spearman,
    })),
  ]);
  return [table];
}

function meansTable(means: readonly MeanRow[]): Table {
  return tableOf('Mean Spearman', means, [
    ...fieldColumns<MeanRow>('text', ['group', 'metric'], { key: true }),
    ...fieldColumns<MeanRow>('integer', ['rank']),
    ...fieldColumns<MeanRow>('number', ['by_dataset', 'by_column'], { show: threeDecimals }),
    ...fieldColumns<MeanRow>('number', ['partial_by_dataset'], { label: 'partial', show: threeDecimals }),
    ...fieldColumns<MeanRow>('integer', ['columns']),
  ]);
}

function* footerOf({ rows, pairs, ceilings }: CorrelateResult): Generator<string> {
  if (rows.length === 0) return;
  yield "rho is Spearman's correlation, and the interval and p belong to it. r is Pearson's, and tau is Kendall's tau-b.";
  if (pairs.length > 0)
    yield `▲ marks a metric that agrees with people significantly better than ${BASELINE} does, and ▼ one that agrees worse.`;
  if (rows.some((row) => row.dialogs)) yield 'Intervals and p allow for rated turns that share a dialog.';
  if (ceilings.some((row) => row.ceiling !== null)) {
    yield 'The ceiling is what a flawless metric could reach against these raters.';
  }
  if (ceilings.some((row) => row.spearman !== null))
    yield "One rater: rho of a single rating with the other raters' mean.";
}

/** A submission in DSTC10's form, which has these two columns and no others. */
export function submissionOutput(rows: readonly SubmissionRow[]): Output {
  const columns = [
    ...fieldColumns<SubmissionRow>('text', ['dialogue_id']),
    ...fieldColumns<SubmissionRow>('number', ['score']),
  ];
  return { json: {}, tables: [tableOf('Submission', rows, columns)] };
}

import type { CorrelateResult } from '../../analysis/agreement/correlate.js';
import type { CorrelationRow } from '../../analysis/agreement/correlations.js';
import type { DimensionKey } from '../../analysis/agreement/dimensions.js';
import { BASELINE } from '../../analysis/agreement/scorers.js';
import { groupBy } from '../../hierarchy/units.js';
import { holm, SIGNIFICANCE } from '../../stats/holm.js';
import type { Column, Marks, Table } from '../table.js';
import { capitalised, captionFrom, paperLabel, paperNumber, rangeOf } from './paper-columns.js';

/** For each group, Table 1 of the human-centered paper: a row for each metric, and a column for each rated dimension. */
export function correlationPaperTables(result: CorrelateResult): Table[] {
  return Array.from(
    groupBy(result.rows, ({ group }) => group),
    ([group, rows]) => paperTable(result, rows, group),
  );
}

interface Entry extends Marks {
  metric: string;
  value: number | null;
  /** False where the value lacks items or dimensions that those of other metrics rest on. */
  isComplete: boolean;
}

const keyOf = ({ group, dataset, rated, dimension }: DimensionKey): string =>
  JSON.stringify([group, dataset, rated, dimension]);

/** Two decimals, without the zero in front, since a correlation cannot exceed 1. */
const show = (value: number): string => paperNumber(value, 2).replace('0.', '.');

function paperTable(result: CorrelateResult, rows: readonly CorrelationRow[], group: string | undefined): Table {
  const dimensions = [...groupBy(rows, keyOf).values()];
  const metrics = dimensions[0].map(({ metric }) => metric);
  const signOf = (metric: string): number => (result.paper?.lower_is_better.includes(metric) ? -1 : 1);
  const nameOf = ({ dataset, rated }: DimensionKey): string =>
    rows.some((row) => row.dataset === dataset && row.rated !== rated) ? `${dataset} (${rated}s)` : dataset;

  const columns = dimensions.map(([key]): Column => ({
    name: capitalised(key.dimension),
    group: nameOf(key),
    type: 'number',
  }));
  const entries = dimensions.map((own) => entriesOf(own, result));
  if (dimensions.length > 1) {
    const means = metrics.map((metric) => result.means.find((mean) => mean.group === group && mean.metric === metric)!);
    columns.push({ name: 'Mean', type: 'number' });
    entries.push(means.map(({ metric, by_column: value, rank }) => ({ metric, value, isComplete: rank !== null })));
  }
  for (const column of entries) {
    const rivals = column.filter(({ value, isComplete }) => value !== null && isComplete);
    const merit = ({ metric, value }: Entry): number => signOf(metric) * Number(value!.toFixed(2));
    const best = Math.max(...rivals.map(merit));
    for (const entry of rivals)
      if (rivals.length > 1 && merit(entry) === best) Object.assign(entry, { emphasis: 'bold' });
  }

  const sizes = Array.from(
    groupBy(rows, nameOf),
    ([name, own]) => `${rangeOf(own.map(({ n }) => n))} ${own[0].level}s for ${name}`,
  );
  const cellOf = ({ value, isComplete }: Entry): string | null =>
    value === null ? null : isComplete ? show(value) : `(${show(value)})`;
  return {
    columns: [{ name: 'Metric', type: 'text', key: true }, ...columns],
    rows: () =>
      metrics.map((metric, place) => [
        paperLabel(metric, undefined, metrics) + (signOf(metric) < 0 ? ' ↓' : ''),
        ...entries.map((column) => cellOf(column[place])),
      ]),
    marks: metrics.map((_, place) => [{}, ...entries.map((column) => column[place])]),
    caption: captionFrom([
      `Spearman's ρ between each metric and the mean human rating${group === undefined ? '' : ` for ${group}`}, on n = ${sizes.join(', ')}.`,
      dimensions.length > 1 && 'The mean is over all columns.',
      metrics.length > 1 && 'The best agreement in a column is bold.',
      metrics.some((metric) => signOf(metric) < 0) &&
        'For a metric with ↓, lower is better, so a negative ρ is agreement.',
      `* marks a ρ that differs from 0${metrics.length > 1 ? ", and † one that is better than that of length by Williams's test" : ''} (p < .05, two-sided, with Holm's correction within a column).`,
      entries.flat().some(({ value, isComplete }) => value !== null && !isComplete) &&
        'A value in parentheses lacks items or columns that the others have.',
      `Signatures (dialeval): ${metrics.map((metric) => result.signatures[metric]).join('; ')}.`,
    ]),
  };
}

function entriesOf(rows: readonly CorrelationRow[], { pairs }: CorrelateResult): Entry[] {
  const adjusted = holm(rows.map((row) => row.p_by_dialog ?? row.p));
  const tests = pairs.filter((pair) => pair.b === BASELINE && keyOf(pair) === keyOf(rows[0]));
  return rows.map(({ metric, spearman, missing }, place) => ({
    metric,
    value: spearman,
    isComplete: !missing,
    star: (adjusted[place] ?? 1) < SIGNIFICANCE,
    dagger: tests.some(({ a, delta, p_adjusted: p }) => a === metric && (delta ?? 0) > 0 && (p ?? 1) < SIGNIFICANCE),
  }));
}

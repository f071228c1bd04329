import { plot, rect, text } from '@observablehq/plot';
import type { VNode } from 'preact';
import type { ReportDimension, Score } from '../../../analysis/report/data.js';
import { twoDecimals } from '../numbers.js';
import { usePage } from '../page.js';
import { fittedNames, widthOf } from '../plots/axes.js';
import { Figure } from '../plots/figure.js';
import { chosenDimensions, labelOf } from './ratings.js';

const CELL = { least: 34, most: 80, height: 22 };

interface Row {
  name: string;
  /** For each metric. */
  values: Score[];
}

export function Correlations(): VNode {
  const page = usePage();
  const { metrics, between } = page.summary;
  const dimensions = chosenDimensions(page);
  const source = dimensions.at(0)?.source;
  const isAmbiguous = (each: ReportDimension): boolean =>
    dimensions.some((other) => other !== each && other.name === each.name);
  const ids = metrics.map(({ id }) => id);
  const rows: Row[] = [
    ...dimensions.map((each) => ({
      name: isAmbiguous(each) ? labelOf(each) : each.name,
      values: each.agreements.map(({ spearman }) => spearman),
    })),
    ...between.map((all, row) => ({ name: ids[row], values: all.map((rho, column) => (column < row ? rho : null)) })),
  ];
  if (rows.every(({ values }) => values.every((rho) => rho === null)))
    return <p class="caption">There are too few metrics, or too few turns with values, to correlate.</p>;
  const ratings = `the human ratings${source === undefined ? '' : ` of ${source}`} (top rows), and with `;
  return (
    <>
      <Figure
        label="Spearman correlations of the metrics"
        fileName="correlations"
        draw={(width) => heatMap(rows, ids, width)}
        inputs={[source]}
      />
      <p class="caption">
        Spearman of each metric with {dimensions.length > 0 && ratings}the other metrics, turn by turn. Negative
        correlations are outlined.
      </p>
    </>
  );
}

/** The columns that do not fit go on in another block below, so that every cell keeps its number at any width. */
function heatMap(rows: readonly Row[], ids: readonly string[], width: number): Element {
  const { labels, margin } = fittedNames(
    rows.map(({ name }) => name),
    width,
  );
  const headings = labels.slice(-ids.length);
  const columns = [...ids.keys()].filter((column) => rows.some(({ values }) => values[column] !== null));
  const blocks = Math.ceil(columns.length / Math.max(1, Math.floor((width - margin) / CELL.least)));
  const perBlock = Math.ceil(columns.length / blocks);
  const size = Math.min(CELL.most, (width - margin - 1) / perBlock);

  const cells: { x: number; y: number; rho: number }[] = [];
  const [rowNames, columnNames]: { x: number; y: number; name: string }[][] = [[], []];
  let y = 0;
  for (let first = 0; first < columns.length; first += perBlock) {
    const block = columns
      .slice(first, first + perBlock)
      .map((column, at) => ({ column, x: margin + (at + 0.5) * size }));
    y += 22 + Math.SQRT1_2 * widthOf(block.map(({ column }) => headings[column]));
    columnNames.push(...block.map(({ column, x }) => ({ x, y: y - 8, name: headings[column] })));
    rows.forEach(({ values }, row) => {
      const middle = y + CELL.height / 2;
      const own = block.flatMap(({ column, x }) =>
        values[column] === null ? [] : { x, y: middle, rho: values[column] },
      );
      if (own.length === 0) return;
      cells.push(...own);
      rowNames.push({ x: margin - 6, y: middle, name: labels[row] });
      y += CELL.height;
    });
  }

  type Cell = (typeof cells)[number];
  const box = {
    x1: ({ x }: Cell) => x - size / 2,
    x2: ({ x }: Cell) => x + size / 2,
    y1: ({ y }: Cell) => y - CELL.height / 2,
    y2: ({ y }: Cell) => y + CELL.height / 2,
    inset: 1,
    fillOpacity: { value: ({ rho }: Cell) => 0.04 + 0.5 * Math.abs(rho), scale: null },
  };
  const isNegative = ({ rho }: Cell): boolean => twoDecimals(rho).startsWith('-');
  const show = ({ rho }: Cell): string => twoDecimals(rho).replace('0.', '.').replace('-', '−').replace('1.00', '1');
  return plot({
    width,
    height: Math.ceil(y) + 1,
    margin: 0,
    axis: null,
    x: { type: 'identity' },
    y: { type: 'identity' },
    marks: [
      rect(cells, { ...box, filter: (cell: Cell) => !isNegative(cell), fill: 'var(--accent)' }),
      rect(cells, { ...box, filter: isNegative, fill: 'var(--contrast)', stroke: 'currentColor', strokeWidth: 0.6 }),
      text(cells, { x: 'x', y: 'y', text: show }),
      text(rowNames, { x: 'x', y: 'y', text: 'name', textAnchor: 'end' }),
      text(columnNames, { x: 'x', y: 'y', text: 'name', textAnchor: 'end', rotate: 45 }),
    ],
  });
}

import { axisX, cell, plot, text } from '@observablehq/plot';
import type { Score } from '../../analysis/report/data.js';
import { caption, element, twoDecimals } from './dom.js';
import { nameAxis, PLOT_STYLE, type Page, type View } from './view.js';

const CELL = { least: 38, most: 90, height: 26 };

export function heatMapView({ data }: Page): View {
  const columns = data.metrics.map(({ id }) => id);
  const rows: [name: string, values: Score[]][] = [
    ...data.dimensions.map(({ name, rated, agreements }): [string, Score[]] => [
      `${name} (${rated}s)`,
      agreements.map(({ spearman }) => spearman),
    ]),
    ...data.between.map((values, place): [string, Score[]] => [columns[place], values]),
  ];
  const cells = rows.flatMap(([, values], row) =>
    values.flatMap((rho, column) => (rho === null ? [] : { row, column, rho })),
  );
  if (cells.length === 0) return () => [caption('There are too few turns with values to correlate.')];
  const [usedRows, usedColumns] = (['row', 'column'] as const).map((side) =>
    [...new Set(cells.map((each) => each[side]))].sort((a, b) => a - b),
  );
  type Cell = (typeof cells)[number];

  return (width) => {
    const names = nameAxis(
      rows.map(([name]) => name),
      Math.max(width, 420),
    );
    const slant = 20 + 5 * Math.max(...columns.map(({ length }) => length));
    const size = Math.max(CELL.least, Math.min(CELL.most, (width - names.margin - slant) / usedColumns.length));
    const figure = plot({
      width: names.margin + size * usedColumns.length + slant,
      height: slant + CELL.height * usedRows.length,
      marginLeft: names.margin,
      marginTop: slant,
      marginRight: slant,
      marginBottom: 0,
      style: { ...PLOT_STYLE, maxWidth: 'none' },
      ariaLabel: 'Spearman correlations of the metrics',
      x: { type: 'band', domain: usedColumns, padding: 0.04 },
      y: { type: 'band', domain: usedRows, padding: 0.06 },
      marks: [
        names.mark,
        axisX({
          anchor: 'top',
          label: null,
          tickSize: 0,
          tickRotate: -45,
          tickFormat: (place: number) => columns[place],
        }),
        cell(cells, {
          x: 'column',
          y: 'row',
          fill: ({ rho }: Cell) => (rho < 0 ? 'var(--contrast)' : 'var(--accent)'),
          fillOpacity: { value: ({ rho }: Cell) => 0.04 + 0.56 * Math.abs(rho), scale: null },
        }),
        text(cells, { x: 'column', y: 'row', text: ({ rho }: Cell) => twoDecimals(rho) }),
      ],
    });
    const ratings = data.dimensions.length > 0 ? 'the human ratings (top rows) and ' : '';
    return [
      element('div', 'scrolls', figure),
      caption(`Spearman of each metric with ${ratings}the other metrics, turn by turn.`),
    ];
  };
}

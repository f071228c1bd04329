import { barX, dot, plot, text } from '@observablehq/plot';
import type { VNode } from 'preact';
import type { ReportProfile, Score } from '../../../analysis/report/data.js';
import { showInterval, twoDecimals } from '../numbers.js';
import { usePage } from '../page.js';
import { labelledBelow, nameAxis } from '../plots/axes.js';
import { Figure } from '../plots/figure.js';
import { Table } from '../table.js';

/** Shades of one colour, which stay apart in grey. */
const LEVELS = [
  { name: 'Systems', shade: 1 },
  { name: 'Agents', shade: 0.65 },
  { name: 'Dialogs', shade: 0.35 },
  { name: 'Turns', shade: 0.05 },
];
const KEY_WIDTH = 74;

type Row = ReportProfile & { id: string };

const percent = (share: Score): string => (share === null ? 'n/a' : `${(100 * share).toFixed(1)}%`);

export function Profile(): VNode {
  const rows = usePage().summary.metrics.flatMap(({ id, profile }) => (profile ? { id, ...profile } : []));
  if (rows.length === 0) return <p class="caption">Single turns have no values to profile.</p>;
  return (
    <>
      <div class="halves">
        <Figure
          label="The share of each metric's variance at each level"
          fileName="profile"
          draw={(width) =>
            sharePlot(
              rows.filter(({ shares }) => shares.some((share) => share !== null)),
              width,
            )
          }
          inputs={[]}
        />
        <Table
          label="Variance and stability"
          headings={['Metric', ...LEVELS.map(({ name }) => name), 'Stability']}
          rows={rows.map(({ id, shares, icc, ci }) => ({
            key: id,
            cells: [id, ...shares.map(percent), [twoDecimals(icc), <small>{showInterval(ci, twoDecimals)}</small>]],
          }))}
        />
      </div>
      <p class="caption">
        The share of the variance of turn values that lies between the units of each level. Where the data has no such
        level (n/a), as with one agent per system, the level above includes it. Stability is the intraclass correlation
        between an agent's dialogs, with its 95% interval.
      </p>
    </>
  );
}

function sharePlot(rows: readonly Row[], width: number): Element {
  const names = nameAxis(
    rows.map(({ id }) => id),
    width,
  );
  const levels = LEVELS.map((level, place) => ({ ...level, place })).filter(({ place }) =>
    rows.some(({ shares }) => shares[place] !== null),
  );
  const parts = rows.flatMap(({ shares }, row) =>
    levels.map(({ shade, place }) => ({ row, shade, share: 100 * (shares[place] ?? 0) })),
  );
  const paint = { fill: 'var(--accent)', stroke: 'currentColor', strokeWidth: 0.5 };
  const key = levels.flatMap(({ name, shade }, at) => {
    const [dx, dy] = [(at - levels.length) * KEY_WIDTH + 20, -16];
    return [
      dot([0], { ...paint, frameAnchor: 'top-right', dx, dy, symbol: 'square', r: 6, fillOpacity: shade }),
      text([name], { frameAnchor: 'top-right', dx: dx + 10, dy, textAnchor: 'start', lineAnchor: 'middle' }),
    ];
  });
  return plot({
    width,
    height: 70 + 24 * rows.length,
    marginLeft: names.margin,
    marginTop: 30,
    marginBottom: 40,
    x: { ...labelledBelow('Share of the variance (%)'), domain: [0, 100] },
    y: { type: 'band', domain: [...rows.keys()], padding: 0.2 },
    marks: [
      names.mark,
      barX(parts, { ...paint, y: 'row', x: 'share', fillOpacity: { value: 'shade', scale: null } }),
      ...key,
    ],
  });
}

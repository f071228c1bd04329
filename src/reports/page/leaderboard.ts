import { dot, plot, ruleY } from '@observablehq/plot';
import type { Standing } from '../../analysis/report/data.js';
import { button, caption, element, showInterval, showScore, table } from './dom.js';
import { nameAxis, PLOT_STYLE, type Page, type View } from './view.js';

const ARROWS = { higher: ' ↑', lower: ' ↓', none: '' };

export function leaderboardView(page: Page): View {
  return (width) => [
    intervalPlot(page, width),
    scoreTable(page),
    caption(
      'Scores with 95% intervals. The rank, after #, is 1 plus the number of significantly better systems, so systems ' +
        'that cannot be told apart share one. Choose a system to read its conversations.',
    ),
  ];
}

function intervalPlot({ data, metric }: Page, width: number): Node {
  const { id, direction } = data.metrics[metric];
  const sign = direction === 'lower' ? -1 : 1;
  const rows = data.systems
    .flatMap(
      (
        {
          standings: {
            [metric]: { score, ci },
          },
        },
        place,
      ) => (score === null ? [] : { place, score, ci }),
    )
    .sort((a, b) => sign * (b.score - a.score));
  if (rows.length === 0) return caption(`No system has a value for ${id}.`);
  const names = nameAxis(
    data.systems.map(({ name }) => name),
    width,
  );
  type Row = (typeof rows)[number];
  return plot({
    width,
    height: 50 + 26 * rows.length,
    marginLeft: names.margin,
    marginBottom: 40,
    marginTop: 6,
    style: PLOT_STYLE,
    ariaLabel: `${id} of each system, with its 95% interval`,
    x: { label: id, labelArrow: 'none', labelAnchor: 'center', labelOffset: 34, grid: true, nice: true },
    y: { type: 'point', domain: rows.map(({ place }) => place) },
    marks: [
      names.mark,
      ruleY(rows, {
        y: 'place',
        x1: (row: Row) => row.ci?.[0],
        x2: (row: Row) => row.ci?.[1],
        stroke: 'var(--accent)',
        strokeWidth: 2,
      }),
      dot(rows, { y: 'place', x: 'score', r: 4.5, fill: 'var(--accent)', title: (row: Row) => showScore(row.score) }),
    ],
  });
}

function scoreTable(page: Page): HTMLElement {
  const { metrics, systems } = page.data;
  const headings = metrics.map(({ id, direction }, place) =>
    button(place === page.metric ? 'link chosen' : 'link', id + ARROWS[direction], () => page.chooseMetric(place)),
  );
  return table(
    ['System', 'Turns', ...headings],
    systems.map(({ name, turns, standings }, place) => [
      button('link', name, () => page.openSystem(place)),
      turns.toLocaleString('en'),
      ...standings.map(standingCell),
    ]),
  );
}

function standingCell({ score, ci, rank, reason }: Standing): HTMLElement {
  return element(
    'div',
    '',
    rank !== null && element('span', rank === 1 ? 'rank first' : 'rank', `#${rank}`),
    element('span', 'score', showScore(score)),
    element('small', '', reason?.replaceAll('_', ' ') ?? showInterval(ci)),
  );
}

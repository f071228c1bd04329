import { dot, linearRegressionY, plot } from '@observablehq/plot';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ReportDimension } from '../../../analysis/report/data.js';
import { addressOf, toTurns } from '../address.js';
import { type Detail, nameOf, scoresOf, type Turn } from '../detail.js';
import { oneLine } from '../names.js';
import { counted, showScore } from '../numbers.js';
import { type ChosenMetric, sortedBy, useDetail, usePage } from '../page.js';
import { labelledBelow } from '../plots/axes.js';
import { Figure } from '../plots/figure.js';

const MOST_POINTS = 600;
/** Its multiples spread evenly between whole numbers, so a sample taken by them follows no pattern of the input. */
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

interface Point {
  /** For a rated dialog, its first. */
  turn: Turn;
  value: number;
  rating: number;
}

/** The chosen metric against one rated dimension. */
export function RatingPlot({ dimension }: { dimension: ReportDimension }): VNode {
  const [{ metric }, detail] = [usePage(), useDetail()];
  const { name, rated, agreements } = dimension;
  const { n } = agreements[metric.place];
  const points = useMemo(() => pointsOf(detail, dimension, metric), [dimension, metric.id]);
  if (points.length === 0) return <p class="caption">{`No rated ${rated} has a value for ${metric.id}.`}</p>;
  return (
    <div>
      <Figure
        label={`${name} against ${metric.id}`}
        fileName={`ratings-${metric.id}`}
        draw={(width) => scatterPlot(points, dimension, metric, width)}
        inputs={[points]}
      />
      <p class="caption">
        Choose a point to read its {rated}.{' '}
        {points.length < n && `A sample of ${counted(points.length, rated)} is drawn.`}
      </p>
    </div>
  );
}

function pointsOf({ turns }: Detail, { name, source, rated }: ReportDimension, { place }: ChosenMetric): Point[] {
  const all = turns.flatMap((turn) => {
    if (source !== undefined && turn.source !== source) return [];
    if (rated === 'dialog' && turn !== turn.dialog.turns[0]) return [];
    const [{ ratings }, scores] = rated === 'turn' ? [turn, turn.scores] : [turn.dialog, scoresOf(turn.dialog)];
    const [rating, value] = [ratings?.find(([dimension]) => dimension === name)?.[1], scores[place]];
    return rating === undefined || value === null ? [] : { turn, value, rating };
  });
  const drawn = all.filter((_, at) => (at * GOLDEN_RATIO) % 1 < MOST_POINTS / all.length);
  return sortedBy(drawn, ({ value }) => value);
}

function scatterPlot(points: Point[], dimension: ReportDimension, metric: ChosenMetric, width: number): Element {
  const { name, rated, agreements } = dimension;
  const hasTrend = agreements[metric.place].spearman !== null;
  const list = rated === 'dialog' ? 'dialogs' : '';
  return plot({
    width,
    height: Math.min(340, 0.8 * width),
    marginBottom: 40,
    marginTop: 28,
    inset: 8,
    grid: true,
    x: labelledBelow(metric.id),
    y: { label: oneLine(name), labelArrow: 'none' },
    marks: [
      hasTrend
        ? linearRegressionY(points, {
            x: 'value',
            y: 'rating',
            ci: 0,
            clip: true,
            stroke: 'var(--contrast)',
            pointerEvents: 'none',
          })
        : null,
      dot(points, {
        x: 'value',
        y: 'rating',
        r: 4,
        fill: 'var(--accent)',
        fillOpacity: points.length > 200 ? 0.3 : 0.55,
        title: ({ turn, value, rating }: Point) => `${nameOf(turn.dialog)}: ${showScore(value)}, rated ${rating}`,
        href: ({ turn: { id } }: Point) =>
          addressOf(toTurns({ metric: metric.id, list, only: String(id), open: String(id) })),
      }),
    ],
  });
}

import { dot, plot, ruleY } from '@observablehq/plot';
import type { VNode } from 'preact';
import type { ReportLead, ReportSystem, Standing } from '../../../analysis/report/data.js';
import { addressOf, toTurns } from '../address.js';
import { Link } from '../controls.js';
import { counted, showInterval, showScore } from '../numbers.js';
import { type Page, sortedBy, times, usePage } from '../page.js';
import { labelledBelow, nameAxis } from '../plots/axes.js';
import { Figure } from '../plots/figure.js';
import { Table, wrapping } from '../table.js';

const ARROWS = { higher: ' ↑', lower: ' ↓', none: '' };

/** In the order of the chosen metric. As in `compare`, those that have no rank in it come last. */
export function rankedSystems({ summary, metric }: Page): ReportSystem[] {
  const byScore = sortedBy(summary.systems, ({ standings }) => times(-metric.sign, standings[metric.place].score));
  return sortedBy(byScore, ({ standings }) => Number(standings[metric.place].rank === null));
}

export function Leaderboard(): VNode {
  const page = usePage();
  const { summary, detail, metric } = page;
  const systems = rankedSystems(page);
  const headings = summary.metrics.map(({ id, direction }) => (
    <Link to={{ metric: id, bin: '' }}>
      <span class={id === metric.id ? 'chosen' : undefined}>{id + ARROWS[direction]}</span>
    </Link>
  ));
  const rows = systems.map(({ name, turns, missing, standings }) => ({
    key: name,
    cells: [
      detail ? <Link to={toTurns({ system: name })}>{wrapping(name)}</Link> : name,
      [turns.toLocaleString('en'), missing ? <small>{missing.toLocaleString('en')} missing</small> : null],
      ...standings.map(standingCell),
    ],
  }));
  return (
    <>
      {systems.some(({ standings }) => isPlotted(standings[metric.place])) ? (
        <Figure
          label={`${metric.id} of each system, with its 95% interval`}
          fileName={`intervals-${metric.id}`}
          draw={(width) => intervalPlot(page, systems, width)}
          inputs={[metric.id]}
        />
      ) : (
        <p class="caption">No system has a value to plot for {metric.id}.</p>
      )}
      {metric.lead && <p class="lead">{describeLead(metric.id, metric.lead)}</p>}
      <Table label="Scores" headings={['System', 'Turns', ...headings]} rows={rows} />
      <p class="caption">
        Scores with 95% intervals. The rank, after #, is 1 plus the number of significantly better systems, and never
        better than the rank above it. Systems that cannot be told apart share one.{' '}
        {systems.some(({ standings }) => standings.some(({ withheld }) => withheld)) &&
          'A score in parentheses is of an incomplete submission, and is neither ranked nor plotted, since leaving out rows could pay. '}
        {detail && 'Choose a system to read its worst turns.'}
      </p>
    </>
  );
}

function describeLead(metric: string, { first, second, p, isSignificant, isAtEqualSize }: ReportLead): string {
  const verdict = p === null ? 'cannot be tested' : `is ${isSignificant ? '' : 'not '}significant`;
  // A small p is not significant where the test, at equal size or on the paired turns, points the other way.
  const figure =
    p === null
      ? ''
      : !isSignificant && p < 0.05
        ? ', since the test favours the latter'
        : ` (corrected p = ${showScore(p)})`;
  const basis = ` The systems differ in size, on which ${metric} depends. So the ranks come from tests at equal size, while the scores are of all turns.`;
  return `In ${metric}, the lead of ${first} over ${second} ${verdict}${figure}.${isAtEqualSize ? basis : ''}`;
}

const isPlotted = ({ score, withheld }: Standing): boolean => score !== null && !withheld;

function standingCell({ score, ci, rank, reason, leftOut, withheld }: Standing): VNode {
  return (
    <>
      {rank !== null && <span class={rank === 1 ? 'rank first' : 'rank'}>#{rank}</span>}
      {withheld ? `(${showScore(score)})` : showScore(score)}
      <small>{reason?.replaceAll('_', ' ') ?? showInterval(ci)}</small>
      {leftOut && <small>{counted(leftOut, 'turn')} left out</small>}
    </>
  );
}

function intervalPlot({ metric, detail }: Page, systems: readonly ReportSystem[], width: number): Element {
  const rows = systems
    .map(({ name, standings }, place) => ({ name, place, ...standings[metric.place] }))
    .filter(isPlotted);
  type Row = (typeof rows)[number];
  const names = nameAxis(
    systems.map(({ name }) => name),
    width,
  );
  return plot({
    width,
    height: 50 + 24 * rows.length,
    marginLeft: names.margin,
    marginBottom: 40,
    marginTop: 6,
    x: { ...labelledBelow(metric.id), grid: true, nice: true },
    y: { type: 'point', domain: rows.map(({ place }) => place) },
    marks: [
      names.mark,
      ruleY(
        rows.filter(({ ci }) => ci),
        {
          y: 'place',
          x1: ({ ci }: Row) => ci![0],
          x2: ({ ci }: Row) => ci![1],
          stroke: 'var(--accent)',
          strokeWidth: 2,
        },
      ),
      dot(rows, {
        y: 'place',
        x: 'score',
        r: 4.5,
        fill: 'var(--accent)',
        title: ({ name, score }: Row) => `${name}: ${showScore(score)}`,
        href: detail && (({ name }: Row) => addressOf(toTurns({ metric: metric.id, system: name }))),
      }),
    ],
  });
}

import { axisFy, axisY, plot, rectY, ruleY, text } from '@observablehq/plot';
import type { VNode } from 'preact';
import { BINS } from '../../../analysis/report/bins.js';
import type { Bins, Histograms } from '../../../analysis/report/data.js';
import { addressOf, toTurns } from '../address.js';
import { counted, showScore } from '../numbers.js';
import { type Page, useDetail, usePage } from '../page.js';
import { labelledBelow, nameAxis } from '../plots/axes.js';
import { Figure } from '../plots/figure.js';
import { rankedSystems } from './leaderboard.js';

/** Up to so many values each have a tick, and their bars a count. */
const FEW = 6;

export function describeBin(bin: number, { start, width, exact }: Bins): string {
  if (exact) return `at ${exact[0] + bin}`;
  const [from, to] = [bin, bin + 1].map((edge) => showScore(start + edge * width));
  return bin === 0 ? `below ${to}` : bin === BINS - 1 ? `from ${from}` : `from ${from} to ${to}`;
}

export function Distributions(): VNode {
  const page = usePage();
  const { id, place } = page.metric;
  const histograms = useDetail().histograms[place];
  if (!histograms) return <p class="caption">Single turns have no value for {id}.</p>;
  return (
    <>
      <Figure
        label={`Histograms of ${id} over each system's turns`}
        fileName={`histograms-${id}`}
        draw={(width) => histogramPlot(page, histograms, width)}
        inputs={[id]}
      />
      <p class="caption">
        The share of each system's turns at each value.{' '}
        {!histograms.bins.exact && 'The outer bars include the outliers beyond them. '}Choose a bar to read its turns.
      </p>
    </>
  );
}

function histogramPlot(page: Page, { bins, counts }: Histograms, width: number): Element {
  const { summary, metric } = page;
  const systems = rankedSystems(page);
  const bars = systems.flatMap((system, place) => {
    const own = counts[summary.systems.indexOf(system)];
    const total = own.reduce((sum, count) => sum + count, 0);
    return own
      .map((count, bin) => ({
        place,
        from: bins.start + bin * bins.width,
        to: bins.start + (bin + 1) * bins.width,
        middle: bins.start + (bin + 0.5) * bins.width,
        count,
        share: count / total,
        title: `${system.name}: ${counted(count, 'turn')} ${describeBin(bin, bins)}`,
        href: addressOf(toTurns({ metric: metric.id, system: system.name, bin: String(bin) })),
      }))
      .filter(({ share }) => share > 0);
  });
  const [first, last] = bins.exact ?? [0, Infinity];
  const values = last - first < FEW ? Array.from({ length: last - first + 1 }, (_, bin) => first + bin) : undefined;
  const rowHeight = Math.max(values ? 64 : 44, Math.min(120, 240 / systems.length));
  const tallest = values ? 1 : Math.max(...bars.map(({ share }) => share));
  const bar = { fy: 'place', x1: 'from', x2: 'to', fill: 'var(--accent)', insetRight: 1 };
  const names = nameAxis(
    systems.map(({ name }) => name),
    width,
    axisFy,
  );
  return plot({
    width,
    height: 46 + rowHeight * systems.length,
    marginLeft: names.margin,
    marginBottom: 40,
    marginTop: 10,
    marginRight: 46,
    x: {
      ...labelledBelow(metric.id),
      ...(values && { domain: [first - 0.5, last + 0.5], ticks: values, tickFormat: String }),
    },
    // The counts need room above the bars.
    y: { domain: [0, tallest], insetTop: values ? 14 : 6 },
    fy: { domain: [...systems.keys()], padding: 0.15 },
    marks: [
      names.mark,
      ruleY([0], { strokeOpacity: 0.25 }),
      axisY([0, tallest], {
        anchor: 'right',
        label: null,
        tickFormat: (share: number) => `${Math.round(100 * share)}%`,
      }),
      rectY(bars, { ...bar, y: 'share', ...(values && { insetLeft: 6, insetRight: 6 }) }),
      values && text(bars, { fy: 'place', x: 'middle', y: 'share', dy: -8, text: 'count' }),
      // A bar of a few turns is too low to point at, so the whole height above it leads to them.
      rectY(bars, { ...bar, y1: 0, y2: tallest, fillOpacity: 0, title: 'title', href: 'href' }),
    ],
  });
}

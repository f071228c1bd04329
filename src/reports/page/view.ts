import { axisY, type Markish } from '@observablehq/plot';
import type { ReportData } from '../../analysis/report/data.js';

/** What the sections share. */
export interface Page {
  readonly data: ReportData;
  /** The place of the chosen metric. */
  readonly metric: number;
  chooseMetric(place: number): void;
  /** Goes down to a system's conversations. */
  openSystem(place: number): void;
}

/** Draws a section's content for the page's present state and a width in pixels. */
export type View = (width: number) => Node[];

const FONT_SIZE = 12;
export const PLOT_STYLE = { fontSize: `${FONT_SIZE}px`, fontFamily: 'inherit' };

/** Room for names at the left of a plot, and an axis that shows them by their place, cut short if need be. */
export function nameAxis(names: readonly string[], width: number, axis = axisY): { margin: number; mark: Markish } {
  const longest = names.reduce((most, name) => Math.max(most, name.length), 0);
  const margin = Math.min(width * 0.38, 20 + longest * FONT_SIZE * 0.62);
  const mark = axis({
    anchor: 'left',
    label: null,
    tickSize: 0,
    tickFormat: (place: number) => names[place].replace(/\s/g, ' '),
    lineWidth: (margin - 12) / FONT_SIZE / 1.08,
    textOverflow: 'ellipsis-middle',
  });
  return { margin, mark };
}

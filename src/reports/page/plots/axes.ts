import { axisY, type Markish, type ScaleOptions } from '@observablehq/plot';
import { oneLine, shortNames } from '../names.js';

export const FONT_SIZE = 12;
export const FONT_FAMILY = 'Helvetica, Arial, sans-serif';
/** The most of a plot's width that names may take, and the fewest characters to which they are cut. */
const NAMES = { share: 0.4, fewest: 8 };

const ruler = document.createElement('canvas').getContext('2d')!;
ruler.font = `${FONT_SIZE}px ${FONT_FAMILY}`;

export const widthOf = (texts: readonly string[]): number =>
  Math.max(0, ...texts.map((text) => ruler.measureText(text).width));

/** Names that fit at the left of a plot, and the margin that they need. */
export function fittedNames(names: readonly string[], width: number): { labels: string[]; margin: number } {
  let most = Math.floor((NAMES.share * width) / (FONT_SIZE * 0.4));
  while (most > NAMES.fewest && widthOf(shortNames(names, most)) > NAMES.share * width) most = Math.floor(most * 0.92);
  const labels = shortNames(names, most);
  return { labels, margin: Math.ceil(widthOf(labels)) + 14 };
}

/** An axis that shows names by their place, and the margin that it needs. */
export function nameAxis(names: readonly string[], width: number, axis = axisY): { margin: number; mark: Markish } {
  const { labels, margin } = fittedNames(names, width);
  return { margin, mark: axis({ anchor: 'left', label: null, tickSize: 0, tickFormat: (at: number) => labels[at] }) };
}

/** The options of a horizontal scale whose label stands below its middle, in a margin of 40. */
export function labelledBelow(label: string): ScaleOptions {
  return { label: oneLine(label), labelArrow: 'none', labelAnchor: 'center', labelOffset: 35, tickSpacing: 70 };
}

import type { Score } from '../../analysis/report/data.js';
import { caption, element, showInterval, table, twoDecimals } from './dom.js';
import type { Page, View } from './view.js';

const LEVELS = ['Systems', 'Agents', 'Dialogs', 'Turns'];

export function profileView({ data }: Page): View {
  const rows = data.metrics.flatMap(({ id, profile }) => (profile ? { id, ...profile } : []));
  if (rows.length === 0) return () => [caption('Single turns have no values to profile.')];
  const content = [
    table(
      ['Metric', ...LEVELS, 'Stability (ICC)'],
      rows.map(({ id, shares, icc, ci }) => [
        id,
        ...shares.map(shareBar),
        element('div', '', twoDecimals(icc), element('small', '', showInterval(ci, twoDecimals))),
      ]),
    ),
    caption(
      'The share of the variance of turn values that lies between the units of each level. Where the data has no such ' +
        'level (n/a), as with one agent per system, the level above includes it. Stability is the intraclass ' +
        "correlation between an agent's dialogs, with its 95% interval.",
    ),
  ];
  return () => content;
}

function shareBar(share: Score): HTMLElement {
  if (share === null) return element('span', 'faint', 'n/a');
  const bar = element('div', 'share', `${(100 * share).toFixed(1)}%`);
  bar.style.setProperty('--share', `${100 * share}%`);
  return bar;
}

import type { MeanRating, ReportData, ReportDialog, Score } from '../../analysis/report/data.js';
import { element, showScore } from './dom.js';
import type { Page } from './view.js';

/** A dialog's utterances, with each scored turn's references, values and ratings. */
export function transcript(page: Page, { scores = [], ratings, turns, closing = [] }: ReportDialog): HTMLElement {
  const { data } = page;
  return element(
    'div',
    'transcript',
    chips(page, scores, ratings),
    ...turns.flatMap((turn) => [
      ...turn.before.map(([text, isAgent]) =>
        isAgent ? said(data, 'agent', 'Agent, in the context', text) : said(data, 'partner', 'Partner', text),
      ),
      said(
        data,
        'agent scored',
        `Turn ${turn.number}`,
        turn.response,
        ...turn.references.map((text) => said(data, 'reference', 'Reference', text)),
        chips(page, turn.scores, turn.ratings),
      ),
    ]),
    ...closing.map((text) => said(data, 'partner', 'Partner', text)),
  );
}

export function chips(
  { data, metric }: Page,
  scores: readonly Score[],
  ratings: readonly MeanRating[] = [],
): HTMLElement {
  const chip = (className: string, name: string, value: string): HTMLElement =>
    element('li', className, element('bdi', '', name), ' ', element('b', '', value));
  return element(
    'ul',
    'chips',
    ...scores.map((score, place) => chip(place === metric ? 'chosen' : '', data.metrics[place].id, showScore(score))),
    ...ratings.map(([name, mean]) => chip('rating', `rated ${name}`, String(mean))),
  );
}

function said(
  { texts }: ReportData,
  className: string,
  speaker: string,
  text: number,
  ...more: HTMLElement[]
): HTMLElement {
  const words = texts[text].trim() ? element('p', 'words', texts[text]) : element('p', 'faint', '(blank)');
  words.dir = 'auto';
  return element('div', `said ${className}`, element('small', '', speaker), words, ...more);
}

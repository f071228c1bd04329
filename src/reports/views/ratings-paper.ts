import type { AgreementRow, RatingsResult } from '../../analysis/people/ratings.js';
import type { WinsRow } from '../../analysis/people/wins.js';
import { groupBy } from '../../hierarchy/units.js';
import { SIGNIFICANCE } from '../../stats/holm.js';
import type { Column, Marks, Table } from '../table.js';
import { capitalised, captionFrom, paperNumber, rangeOf } from './paper-columns.js';

/** The table of wins, ties and losses for votes, and the table of agreement for ratings. */
export function ratingsPaperTables(result: RatingsResult): Table[] {
  const ofRatings = result.agreement.filter(({ rated }) => rated !== 'pair');
  return [
    ...(result.pairs.length > 0 ? [winsTable(result)] : []),
    ...(ofRatings.length > 0 ? [agreementTable(ofRatings, result)] : []),
  ];
}

/** A row for each pair of systems, and three columns for each dimension. */
function winsTable(result: RatingsResult): Table {
  const { pairs, agreement } = result;
  const dimensions = [...new Set(pairs.map(({ dimension }) => dimension))];
  const matches = Array.from(groupBy(pairs, ({ a, b }) => JSON.stringify([a, b].sort())).values(), (own) => ({
    name: `${own[0].a} vs. ${own[0].b}`,
    cells: dimensions.flatMap((name) =>
      outcomesOf(
        own.find(({ dimension }) => dimension === name),
        own[0].a,
      ),
    ),
  }));
  const alphas = agreement.flatMap(({ dimension, rated, alpha }) =>
    rated === 'pair' && alpha.nominal !== null
      ? paperNumber(alpha.nominal, 2) + (dimensions.length > 1 ? ` for ${dimension}` : '')
      : [],
  );
  const tests = Array.from(groupBy(pairs, ({ dimension }) => dimension).values(), ({ length }) => length);
  const correction = matches.length > 1 ? `, with Holm's correction over ${rangeOf(tests)} pairs` : '';
  return {
    columns: [
      { name: 'Comparison', type: 'text', key: true },
      ...dimensions.flatMap((dimension) =>
        ['Win', 'Tie', 'Loss'].map((name): Column => ({
          name,
          group: dimensions.length > 1 ? capitalised(dimension) : undefined,
          type: 'number',
          show: (share) => (100 * share).toFixed(1),
        })),
      ),
    ],
    rows: () => matches.map(({ name, cells }) => [name, ...cells.map(({ share }) => share)]),
    marks: matches.map(({ cells }) => [{}, ...cells]),
    caption: captionFrom([
      `Wins, ties and losses of the first system${dimensions.length === 1 && dimensions[0] !== 'winner' ? ` in ${dimensions[0]}` : ''}, as percentages of ${rangeOf(pairs.map(({ wins, ties, losses }) => wins + ties + losses))} votes on n = ${rangeOf(pairs.map(({ items }) => items))} items per comparison.`,
      'The larger of win and loss is bold.',
      `† marks the side that is preferred on significantly more items (p < .05, two-sided sign test over items${correction}).`,
      alphas.length > 0 && `Krippendorff's α (nominal) is ${alphas.join(', ')}.`,
      droppedSentence(result),
    ]),
  };
}

function outcomesOf(pair: WinsRow | undefined, first: string): (Marks & { share: number | null })[] {
  if (!pair) return [{ share: null }, { share: null }, { share: null }];
  const { wins, ties, losses, items_won: won, items_lost: lost } = pair;
  const total = wins + ties + losses;
  const side = (own: number, other: number, itemLead: number): Marks & { share: number } => ({
    share: own / total,
    emphasis: own > other ? 'bold' : undefined,
    dagger: pair.p_adjusted < SIGNIFICANCE && itemLead > 0,
  });
  const outcomes = [side(wins, losses, won - lost), { share: ties / total }, side(losses, wins, lost - won)];
  return pair.a === first ? outcomes : outcomes.reverse();
}

function agreementTable(rows: readonly AgreementRow[], result: RatingsResult): Table {
  const isMixed = rows.some(({ rated }) => rated !== rows[0].rated);
  const show = (value: number): string => paperNumber(value, 2);
  return {
    columns: [
      { name: 'Dimension', type: 'text', key: true },
      { name: 'Items', type: 'integer' },
      { name: 'Ratings', type: 'integer' },
      { name: 'α', type: 'number', show },
      { name: '95% interval', type: 'text' },
    ],
    rows: () =>
      rows.map(({ dimension, rated, items, ratings, alpha, ci }) => [
        capitalised(dimension) + (isMixed ? ` (${rated}s)` : ''),
        items,
        ratings,
        alpha.ordinal,
        ci && ci.map(show).join(' to '),
      ]),
    caption: captionFrom([
      "Agreement between raters, as Krippendorff's α for ordinal data, on the items with two or more ratings.",
      'The intervals are from a jackknife over dialogs.',
      droppedSentence(result),
    ]),
  };
}

const droppedSentence = ({ dropped }: RatingsResult): string | false =>
  dropped.length > 0 && `${dropped.length} of the raters ${dropped.length === 1 ? 'was' : 'were'} left out.`;

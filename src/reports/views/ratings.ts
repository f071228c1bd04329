import type { RaterRow } from '../../analysis/people/raters.js';
import type { AgreementRow, RatingsResult } from '../../analysis/people/ratings.js';
import type { StrengthRow, WinsRow } from '../../analysis/people/wins.js';
import { boundColumns, fieldColumns, showInterval, showP, threeDecimals } from '../fields.js';
import { type RecordColumn, tableOf } from '../records.js';
import type { Output, Table } from '../table.js';
import { ratingsPaperTables } from './ratings-paper.js';

/** Of longer lists of raters, only the careless are printed, and of longer lists of pairs, none. */
const MOST_ROWS = 50;

const twoDecimals = (value: number): string => value.toFixed(2);
const spaced = (reason: string): string => reason.replaceAll('_', ' ');

export function ratingsOutput(result: RatingsResult, isForPaper = false): Output {
  if (isForPaper) return { json: result, tables: ratingsPaperTables(result) };
  const { agreement, raters, pairs, rows, dropped } = result;
  const shownRaters = raters.filter(({ careless }) => careless || raters.length <= MOST_ROWS);
  const tables = [
    strengthTable(rows),
    pairTable(pairs.length <= MOST_ROWS ? pairs : []),
    agreementTable(agreement, [{ name: '95% interval', type: 'text', of: intervalOf }]),
    raterTable(shownRaters),
  ];
  const footer = [
    rows.length > 0 &&
      'A strength is in Bradley-Terry log-odds. Wins, ties and losses are votes, counted for a. p is from a sign test over items.',
    'The interval of agreement is that of the ordinal alpha. Only items with two or more ratings count.',
    shownRaters.length > 0 && "A rater's agreement is Spearman's rho with the others' mean.",
    (shownRaters.length < raters.length || pairs.length > MOST_ROWS) && 'All raters and pairs are in --format json.',
    dropped.length > 0 && `Left out: ${dropped.join(', ')}.`,
  ];
  return {
    json: result,
    tables: tables.filter((table) => [...table.rows()].length > 0),
    csv:
      pairs.length > 0
        ? pairTable(pairs)
        : agreementTable(
            agreement,
            boundColumns('ci', ({ ci }) => ci),
          ),
    footer: footer.filter((line) => typeof line === 'string'),
  };
}

const intervalOf = ({ reason, ci }: AgreementRow | StrengthRow): string | null =>
  reason ? spaced(reason) : showInterval(ci);

function agreementTable(rows: readonly AgreementRow[], interval: readonly RecordColumn<AgreementRow>[]): Table {
  return tableOf("Agreement (Krippendorff's alpha)", rows, [
    ...fieldColumns<AgreementRow>('text', ['dimension', 'rated'], { key: true }),
    ...fieldColumns<AgreementRow>('integer', ['items']),
    ...(['nominal', 'interval', 'ordinal'] as const).map((name): RecordColumn<AgreementRow> => ({
      name,
      type: 'number',
      show: threeDecimals,
      of: ({ alpha }) => alpha[name],
    })),
    ...interval,
  ]);
}

function raterTable(rows: readonly RaterRow[]): Table {
  return tableOf('Raters', rows, [
    ...fieldColumns<RaterRow>('text', ['rater'], { key: true }),
    ...fieldColumns<RaterRow>('integer', ['count'], { label: 'items' }),
    { name: 'mean', type: 'number', show: twoDecimals, of: ({ mean }) => mean ?? undefined },
    ...fieldColumns<RaterRow>('number', ['agreement'], { show: twoDecimals }),
    {
      name: 'seconds per item',
      type: 'number',
      show: (value) => value.toFixed(1),
      of: ({ time }) => time ?? undefined,
    },
    { name: 'looks careless', type: 'text', of: ({ reasons }) => reasons.map(spaced).join(', ') || undefined },
  ]);
}

function strengthTable(rows: readonly StrengthRow[]): Table {
  return tableOf('Strengths', rows, [
    ...fieldColumns<StrengthRow>('text', ['dimension', 'system'], { key: true }),
    ...fieldColumns<StrengthRow>('integer', ['votes']),
    ...fieldColumns<StrengthRow>('number', ['strength'], { show: threeDecimals }),
    { name: '95% interval', type: 'text', of: intervalOf },
  ]);
}

function pairTable(rows: readonly WinsRow[]): Table {
  return tableOf('Pairs', rows, [
    ...fieldColumns<WinsRow>('text', ['dimension', 'a', 'b'], { key: true }),
    ...fieldColumns<WinsRow>('integer', ['wins', 'ties', 'losses', 'items']),
    ...fieldColumns<WinsRow>('number', ['p', 'p_adjusted'], { show: showP }),
  ]);
}

import type { CompareResult, LeaderboardRow } from '../../analysis/ranking/leaderboard.js';
import { SIGNS } from '../../analysis/ranking/metrics.js';
import { isSignificant, type PairRow } from '../../analysis/ranking/round-robin.js';
import { groupBy } from '../../hierarchy/units.js';
import type { Column, Marks, Table } from '../table.js';
import { captionFrom, paperGroups, paperLabel, presetLooks, rangeOf, scaleSentences } from './paper-columns.js';

const ARROWS = { higher: ' ↑', lower: ' ↓', none: '' };

/** For each group, a table with a row for each system and a column for each metric. */
export function paperTables(result: CompareResult): Table[] {
  return Array.from(
    groupBy(result.rows, ({ group }) => group),
    ([group, rows]) =>
      paperTable({ ...result, rows, pairs: result.pairs.filter((pair) => pair.group === group) }, group),
  );
}

function paperTable(result: CompareResult, group: string | undefined): Table {
  const { rows, directions, paper } = result;
  const systems = [...groupBy(rows, ({ system }) => system).values()];
  const groups = paperGroups(Object.keys(directions));
  const scores = Object.entries(directions).map(([id, direction], place): Column => ({
    name: id,
    group: groups[place],
    label: paperLabel(id, paper?.preset, Object.keys(directions)) + ARROWS[direction],
    type: 'number',
  }));
  return {
    columns: [{ name: 'system', label: 'System', type: 'text', key: true }, ...scores],
    rows: () => systems.map((own) => [own[0].system, ...own.map((row) => cellOf(row, result))]),
    marks: systems.map((own) => [{}, ...own.map((row) => marksOf(row, result))]),
    caption: captionOf(result, group),
  };
}

/** People's ratings have fewer decimals, and so has a column of large numbers, such as lengths. */
function shown(value: number, { metric }: LeaderboardRow, { rows, paper }: CompareResult): string {
  const isLarge = rows.some((row) => row.metric === metric && Math.abs(row.score ?? 0) >= 10);
  return (
    presetLooks(metric, paper?.preset).show?.(value) ?? value.toFixed(isLarge || metric.startsWith('rating.') ? 2 : 4)
  );
}

function cellOf(row: LeaderboardRow, result: CompareResult): string | null {
  const { score, sd, ci, withheld } = row;
  if (score === null) return null;
  const spread = sd ?? (result.paper?.intervals && ci ? (ci[1] - ci[0]) / 2 : undefined);
  const text =
    shown(score, row, result).replace('-', '−') + (spread === undefined ? '' : ` ± ${shown(spread, row, result)}`);
  return withheld ? `(${text})` : text;
}

function marksOf(row: LeaderboardRow, result: CompareResult): Marks {
  if (row.score === null || row.withheld) return {};
  const { rows, pairs, directions, against } = result;
  const sign = SIGNS[directions[row.metric]];
  // Scores that are printed alike share their place.
  const merit = (each: LeaderboardRow): number => sign * Number(shown(each.score ?? 0, each, result));
  const rivals = rows.filter(
    (each) => each !== row && each.metric === row.metric && each.score !== null && !each.withheld,
  );
  const ahead = new Set(rivals.map(merit).filter((value) => value > merit(row))).size;
  const isRanked = sign !== 0 && rivals.length > 0;
  const emphasis = ahead === 0 ? 'bold' : ahead === 1 && rivals.length > 1 ? 'underline' : undefined;

  const tests = pairs.filter(({ metric, a, b }) => metric === row.metric && (a === row.system || b === row.system));
  const wins = (pair: PairRow): boolean =>
    isSignificant(pair) && sign * pair.delta * (pair.a === row.system ? 1 : -1) > 0;
  const dagger =
    against === undefined ? isRanked && tests.every(wins) : row.system !== against && tests.some(isSignificant);
  return { emphasis: isRanked ? emphasis : undefined, dagger };
}

function captionOf(result: CompareResult, group: string | undefined): string {
  const { rows, directions, signatures, paper } = result;
  const ids = Object.keys(directions);
  const partial = ids.filter((id) => rows.some((row) => row.metric === id && row.score !== null && row.undefined));
  const hasSecond = new Set(rows.map(({ system }) => system)).size > 2;
  return captionFrom([
    `Results${group === undefined ? '' : ` for ${group}`} on ${sizesOf(result)}.`,
    partial.length > 0 && `Turns without a value are left out of ${labelsOf(partial, result)}.`,
    ...scaleSentences(ids, paper?.preset),
    rows.some((row) => marksOf(row, result).emphasis) &&
      `The best score is bold${hasSecond ? ', and the second is underlined' : ''}.`,
    ...spreadSentences(result),
    ...testSentences(result),
    rows.some(({ withheld }) => withheld) &&
      'A score in parentheses does not rest on the same rows as the others, and is not tested.',
    `Signatures (dialeval): ${ids.map((id) => signatures[id]).join('; ')}.`,
  ]);
}

function labelsOf(ids: Iterable<string>, { paper, directions }: CompareResult): string {
  return Array.from(ids, (id) => paperLabel(id, paper?.preset, Object.keys(directions))).join(', ');
}

/** The turns or dialogs that each column's scores rest on. Columns of one size are named together. */
function sizesOf(result: CompareResult): string {
  const countOf = ({ turns, dialogs, undefined: reasons = {}, seeds = 1 }: LeaderboardRow): number =>
    Math.round((dialogs ?? Object.values(reasons).reduce((rest, count) => rest - count, turns)) / seeds);
  const sizeOf = (id: string): string => {
    const scored = result.rows.filter(({ metric, score }) => metric === id && score !== null);
    if (scored.length === 0) return 'n = 0 turns';
    const unit = scored[0].dialogs === undefined ? 'turns' : 'dialogs';
    return `n = ${rangeOf(scored.map(countOf))} ${unit} per ${scored.some(({ seeds }) => seeds) ? 'system and seed' : 'system'}`;
  };
  const sizes = groupBy(Object.keys(result.directions), sizeOf);
  return Array.from(sizes, ([size, ids]) => (sizes.size > 1 ? `${size} for ${labelsOf(ids, result)}` : size)).join(
    '; ',
  );
}

function spreadSentences({ rows, paper }: CompareResult): string[] {
  const seeded = rows.filter(({ seeds }) => seeds);
  const systems = [...new Set(seeded.map(({ system, seeds }) => `${system} (${seeds} seeds)`))].join(', ');
  const hasIntervals = paper?.intervals && seeded.length < rows.length;
  return [
    systems && `Mean ± standard deviation over seeds is given for ${systems}.`,
    hasIntervals &&
      `${systems ? 'Elsewhere,' : 'The value after'} ± is half the width of a 95% interval from resampling dialogs.`,
  ].filter((sentence) => typeof sentence === 'string');
}

function testSentences(result: CompareResult): string[] {
  const { rows, directions, against } = result;
  // Without a baseline, a column with no direction has no best score to mark.
  const pairs = result.pairs.filter(({ metric }) => against !== undefined || directions[metric] !== 'none');
  if (pairs.length === 0) return [];
  const unpaired = pairs.filter(({ test }) => test === 'unpaired');
  const isMixed = unpaired.length > 0 && unpaired.length < pairs.length;
  const test = `two-sided ${unpaired.length === pairs.length ? 'unpaired' : 'paired permutation'} test over dialogs`;
  const exceptions = Array.from(
    groupBy(unpaired, ({ a, b }) => `${a} against ${b}`),
    ([systems, own]) =>
      `${systems} in ${labelsOf(
        own.map(({ metric }) => metric),
        result,
      )}`,
  );
  const claim =
    against === undefined ? 'is significantly better than every other system' : `differs significantly from ${against}`;
  const counts = Array.from(
    groupBy(pairs, ({ metric }) => metric).values(),
    (own) => own.filter(({ p }) => p !== null).length,
  );
  const correction =
    Math.max(...counts) > 1 ? `, with Holm's correction over the ${rangeOf(counts)} tests of a column` : '';
  return [
    `† marks a score that ${claim} (p < .05, ${test}${correction}).`,
    ...(isMixed ? [`These tests are unpaired, as the turns could not be paired: ${exceptions.join('; ')}.`] : []),
    ...(rows.some(({ seeds }) => seeds) ? ['A difference has to hold for every seed.'] : []),
  ];
}

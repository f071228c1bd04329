import type { CompareResult, LeaderboardRow } from '../../analysis/ranking/leaderboard.js';
import type { PairRow } from '../../analysis/ranking/round-robin.js';
import type { Submission } from '../../scoring/submissions/gather.js';
import { groupBy } from '../../hierarchy/units.js';
import type { Format } from '../formats/index.js';
import { pColumn, tableOf } from '../records.js';
import type { Output, Table } from '../table.js';
import { caseRecords, caseStudies } from './cases.js';
import { paperTables } from './paper-table.js';

/** More pairs than those of ten systems are left to JSON and `--out`. */
const MOST_PAIRS = 45;

/** What `compare --out` saves. The cases are saved even if there are none, so that those of an earlier call do not stay. */
export function compareTables({ rows, pairs, cases = [] }: CompareResult): Record<string, Table> {
  return {
    leaderboard: rowTable('Leaderboard', rows),
    pairs: pairTable('Pairs', pairs, true),
    cases: caseRecords(cases),
  };
}

export function compareOutput(result: CompareResult, format?: Format): Output {
  const { primary, against, rows, pairs, submissions = [], cases, paper } = result;
  const unranked = submissions.flatMap(({ system, error, replaced_by: better }) => {
    const reason = error ?? (better && `its team's best entry is ${better}.`);
    return reason === undefined ? [] : [`Not ranked: ${system}: ${reason}`];
  });
  if (paper && (format === 'latex' || format === 'markdown'))
    return { json: result, tables: [...paperTables(result), ...caseStudies(cases ?? [], true)], footer: unranked };

  const byMetric = groupBy(rows, ({ metric }) => metric);
  const others = [...byMetric.values()].flat().filter(({ metric }) => metric !== primary);
  const shown =
    [pairs, pairs.filter(({ metric }) => metric === primary)].find(({ length }) => length <= MOST_PAIRS) ?? [];
  const tables = [
    rowTable(`Leaderboard by ${primary}`, byMetric.get(primary) ?? [], false, against === undefined),
    suspicionTable(submissions),
    rowTable('Other metrics', others, true, against === undefined),
    pairTable('Pairs', shown, false),
    submissionTable(
      submissions.filter(({ error, missing, extra, duplicate }) => !error && missing + extra + duplicate > 0),
    ),
    ...caseStudies(cases ?? [], false),
  ];
  const footer = [
    ...unranked,
    against !== undefined
      ? `Intervals are 95%. Each system is tested against ${against}, with Holm's correction over those tests.`
      : "Intervals are 95%. A rank is 1 plus the number of significantly better systems (p < .05 after Holm's correction), and never better than the rank above it.",
  ];
  if (shown.length < pairs.length) footer.push(`All ${pairs.length} tests are in --format json and --out.`);
  return {
    json: result,
    tables: tables.filter((table) => [...table.rows()].length > 0),
    csv: cases ? caseRecords(cases) : rowTable('Leaderboard', rows),
    footer,
  };
}

function rowTable(title: string, rows: readonly LeaderboardRow[], showMetric = true, showRank = true): Table {
  return tableOf(title, rows, [
    { name: 'group', type: 'text', key: true, of: (row) => row.group },
    { name: 'system', type: 'text', key: true, of: (row) => row.system },
    { name: 'metric', type: 'text', key: true, of: (row) => (showMetric ? row.metric : undefined) },
    { name: 'rank', type: 'integer', of: (row) => (showRank ? row.rank : undefined) },
    { name: 'score', type: 'number', of: (row) => row.score },
    { name: 'sd', type: 'number', of: (row) => row.sd },
    { name: 'seeds', type: 'integer', of: (row) => row.seeds },
    { name: 'ci_low', label: 'low', type: 'number', of: (row) => row.ci?.[0] ?? null },
    { name: 'ci_high', label: 'high', type: 'number', of: (row) => row.ci?.[1] ?? null },
    { name: 'turns', type: 'integer', of: (row) => row.turns },
    { name: 'missing', type: 'integer', of: (row) => row.missing },
  ]);
}

function pairTable(title: string, pairs: readonly PairRow[], full: boolean): Table {
  const showMetric = full || pairs.some(({ metric }) => metric !== pairs[0].metric);
  return tableOf(showMetric ? title : `${title}, by ${pairs.at(0)?.metric}`, pairs, [
    { name: 'group', type: 'text', key: true, of: (pair) => pair.group },
    { name: 'a', type: 'text', key: true, of: (pair) => pair.a },
    { name: 'b', type: 'text', key: true, of: (pair) => pair.b },
    { name: 'metric', type: 'text', key: true, of: (pair) => (showMetric ? pair.metric : undefined) },
    { name: 'delta', type: 'number', of: (pair) => pair.delta },
    { ...pColumn('p'), of: (pair) => pair.p },
    { ...pColumn('p_adjusted'), of: (pair) => pair.p_adjusted },
    { name: 'test', type: 'text', of: (pair) => pair.test },
    { name: 'paired', type: 'integer', of: (pair) => (full ? pair.paired : undefined) },
  ]);
}

function suspicionTable(submissions: readonly Submission[]): Table {
  const signs = submissions.flatMap(({ system, suspicious }) => suspicious.map((sign) => ({ system, sign })));
  return tableOf('Submissions to look into (they keep their ranks)', signs, [
    { name: 'system', type: 'text', key: true, of: (row) => row.system },
    { name: 'suspicious', type: 'text', of: (row) => row.sign },
  ]);
}

function submissionTable(submissions: readonly Submission[]): Table {
  return tableOf('Ids that do not match the references', submissions, [
    { name: 'system', type: 'text', key: true, of: (row) => row.system },
    { name: 'missing', type: 'integer', of: (row) => row.missing },
    { name: 'extra', type: 'integer', of: (row) => row.extra },
    { name: 'duplicate', type: 'integer', of: (row) => row.duplicate },
  ]);
}

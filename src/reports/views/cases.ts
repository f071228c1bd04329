import type { Case } from '../../analysis/ranking/cases.js';
import { groupBy } from '../../hierarchy/units.js';
import { tableOf } from '../records.js';
import type { Cell, Table } from '../table.js';
import { paperLabel } from './paper-columns.js';

/** The last utterances of a context that people are shown. Machine formats have all of them. */
const SHOWN_UTTERANCES = 4;

const SPEAKERS = { partner: 'Partner', agent: 'Agent' };

/** A row for each case, for CSV and Arrow. */
export function caseRecords(cases: readonly Case[]): Table {
  return tableOf('Cases', cases, [
    { name: 'group', type: 'text', of: (row) => row.group },
    { name: 'id', type: 'text', of: (row) => row.id },
    { name: 'metric', type: 'text', of: (row) => row.metric },
    { name: 'delta', type: 'number', of: (row) => row.delta },
    {
      name: 'context',
      type: 'text',
      of: (row) => row.context.map(({ speaker, text }) => `${speaker}: ${text}`).join('\n'),
    },
    { name: 'references', type: 'text', of: (row) => row.references.join('\n') },
    ...(['a', 'b'] as const).flatMap((side) => [
      { name: side, type: 'text' as const, of: (row: Case) => row[side].system },
      { name: `${side}_response`, type: 'text' as const, of: (row: Case) => row[side].response },
      { name: `${side}_score`, type: 'number' as const, of: (row: Case) => row[side].score },
    ]),
  ]);
}

/** For each group, a case study: a line for each utterance, reference and response. */
export function caseStudies(cases: readonly Case[], isForPaper: boolean): Table[] {
  return Array.from(
    groupBy(cases, ({ group }) => group),
    ([group, own]) => {
      const [{ a, b, metric }] = own;
      const label = isForPaper ? paperLabel(metric) : metric;
      const where = group === undefined ? '' : ` of ${group}`;
      const heading = `The turns${where} on which ${a.system} and ${b.system} differ most in ${label}`;
      const lines = own.flatMap(linesOf);
      return {
        ...(isForPaper ? { caption: `${heading}. They are the extremes, and no random sample.` } : { title: heading }),
        columns: [
          { name: 'Turn', type: 'text', key: true },
          { name: 'From', type: 'text', key: true },
          { name: 'Text', type: 'text', wraps: true },
          { name: label, type: 'number' },
        ],
        rules: lines.flatMap(([id], place) => (id && place > 0 ? [place] : [])),
        rows: () => lines,
      };
    },
  );
}

function linesOf({ id, context, references, a, b }: Case): Cell[][] {
  const hidden = context.length - SHOWN_UTTERANCES;
  const lines: Cell[][] = [
    ...(hidden > 0 ? [['', `(${hidden} earlier, not shown)`, '']] : []),
    ...context.slice(-SHOWN_UTTERANCES).map(({ speaker, text }) => [SPEAKERS[speaker], text, '']),
    ...references.map((text) => ['Reference', text, '']),
    ...[a, b].map(({ system, response, score }) => [system, response, score]),
  ];
  return lines.map((line, place) => [place === 0 ? id : '', ...line]);
}

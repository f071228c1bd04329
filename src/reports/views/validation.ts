import type { FileSummary, Problem, Validation } from '../../analysis/validate.js';
import { describeLocation } from '../../errors.js';
import { groupBy } from '../../hierarchy/units.js';
import { quoted } from '../../readers/fields/names.js';
import { excerpt } from '../../text/masking.js';
import type { Output, Table } from '../table.js';

/** How often one problem of one file is spelt out. A wrong column name is on every line. */
const REPEATS = 20;
const SHOWN_CHARACTERS = 100;
const COUNTS = ['agents', 'dialogs', 'turns', 'references', 'contexts', 'blank'] as const;

export function validationOutput(validation: Validation): Output {
  const { rows, files, counts, problems, skipped } = validation;
  const systems: Table = {
    columns: [
      { name: 'system', type: 'text', key: true },
      ...COUNTS.map((name) => ({ name, type: 'integer' as const })),
    ],
    rows: () => rows.map((row) => [row.system, ...COUNTS.map((name) => row[name])]),
  };
  const found = Object.entries(counts).map(([level, count]) => counted(count, level.slice(0, -1)));
  const verdict = [problems.length > 0 ? counted(problems.length, 'problem') : 'No problems'];
  if (skipped > 0) verdict.push(`${counted(skipped, 'invalid row')} skipped`);
  const footer = [...files.flatMap(describeFile), `${found.join(', ')}. ${verdict.join('; ')}.`];
  return { json: validation, tables: rows.length > 0 ? [systems] : [], csv: systems, footer };
}

/** A line for each problem, in the order of the input. */
export function problemLines(problems: readonly Problem[]): string[] {
  const groups = groupBy(problems, ({ file, problem }) => `${file}\0${problem}`);
  const shown = new Map<Problem, string>();
  for (const group of groups.values()) {
    group.slice(0, REPEATS).forEach((problem, place) => {
      const more = place === REPEATS - 1 && group.length > REPEATS;
      shown.set(
        problem,
        more ? `; the same on ${counted(group.length - REPEATS, 'more line')}, which --format json lists` : '',
      );
    });
  }
  return problems
    .filter((problem) => shown.has(problem))
    .map((each) => {
      const where =
        each.file === null ? '' : `${describeLocation({ file: each.file, line: each.line ?? undefined })}: `;
      return where + each.problem + shown.get(each);
    });
}

function describeFile({ file, format, rows, ratings, dialog_ratings, meta, first_turn }: FileSummary): string[] {
  const { system, prompt, response, error } = first_turn;
  const sources = [prompt, response, error].filter((text) => text !== null);
  const shown = (text: string | null): string =>
    text === null ? 'none' : JSON.stringify(excerpt(text, SHOWN_CHARACTERS, sources));
  const lists = Object.entries({ 'turn ratings': ratings, 'dialog ratings': dialog_ratings, metadata: meta });
  return [
    `${file}: ${format}, ${counted(rows, 'row')}`,
    ...lists.filter(([, names]) => names.length > 0).map(([label, names]) => `  ${label}: ${quoted(names)}`),
    `  first turn: system ${shown(system)}`,
    `    prompt: ${shown(prompt)}`,
    error === null ? `    response: ${shown(response)}` : `    failed: ${shown(error)}`,
  ];
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

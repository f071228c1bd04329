import type { Form, Passage, Task } from '../../analysis/people/form.js';
import type { RateResult } from '../../analysis/people/study.js';
import { type RecordColumn, tableOf } from '../records.js';
import type { Output } from '../table.js';

export function studyOutput(result: RateResult): Output {
  const { systems, items, raters, tasks, pairwise, detectable, files } = result;
  const table = tableOf('What the study can detect', detectable, [
    { name: 'rubric', type: 'text', key: true, of: ({ rubric }) => rubric },
    {
      name: 'difference',
      label: pairwise ? 'share of items won' : 'difference in points',
      type: 'number',
      show: (value) => (pairwise ? `${Math.ceil(100 * value)}%` : value.toFixed(2)),
      of: ({ difference }) => difference,
    },
  ]);
  const assumption = pairwise ? 'no item is tied' : "a rating's standard deviation is a quarter of the scale";
  const correction = systems.length > 2 ? ', corrected for testing every pair' : '';
  return {
    json: result,
    tables: [table],
    footer: [
      detectable[0].difference === null
        ? 'The study is too small to show a significant difference: draw more --items, or from more dialogs.'
        : `A test between two systems finds this four times in five (p < .05${correction}), if ${assumption}. Smaller differences are often missed.`,
      `Items: ${items}. Systems: ${systems.length}. Raters: ${raters}, with ${tasks} ${pairwise ? 'pairs' : 'replies'} each.`,
      `Send each rater one page, such as ${files[0]}, or upload ${files.at(-1)} to a crowd platform.`,
      `Then put the saved files in a folder, and run: dialeval ratings INPUT --ratings FOLDER`,
    ],
  };
}

const transcriptOf = (passages: readonly Passage[]): string =>
  passages.map(({ label, text }) => `${label}: ${text}`).join('\n');

/** A row for each rater and task, with an empty column for each answer. */
export function sheetOutput(forms: readonly Form[]): Output {
  const rows = forms.flatMap(({ rater, tasks }) => tasks.map((task) => ({ ...task, rater })));
  const column = (
    name: string,
    of: (row: Task & { rater: string }) => string,
  ): RecordColumn<(typeof rows)[number]> => ({
    name,
    type: 'text',
    of,
  });
  const responses = rows[0].sides.length === 1 ? ['response'] : ['response_a', 'response_b'];
  const table = tableOf('Sheet', rows, [
    column('item', ({ item }) => item),
    column('rater', ({ rater }) => rater),
    column('context', ({ context }) => transcriptOf(context)),
    ...responses.map((name, side) =>
      column(name, ({ sides }) => (sides[side].length === 1 ? sides[side][0].text : transcriptOf(sides[side]))),
    ),
    ...forms[0].questions.map((question) => column(question.column, () => '')),
  ]);
  return { json: {}, tables: [table] };
}

import { InputError } from '../../errors.js';
import type { Corpus, Turn } from '../../hierarchy/levels.js';
import { quoted } from '../../readers/fields/names.js';
import type { References } from '../../readers/side-files/references.js';
import { answersOf, faultyIds } from './answers.js';
import { entriesOf } from './gather.js';

/** Where one file does not answer each id of a test set exactly once. Its rows are joined as `compare` joins them. */
export function idProblems(corpus: Corpus, items: References): InputError[] {
  if (corpus.turns.length === 0) return [];
  const entries = entriesOf(corpus.turns[0].source.name, { corpus, repeated: [] }, items);
  return entries.flatMap(([system, { turns }]) =>
    problemsOf(turns, items).map(
      (problem) =>
        new InputError(entries.length > 1 ? `${system}: ${problem}` : problem, { file: turns[0].source.path }),
    ),
  );
}

function problemsOf(turns: readonly Turn[], items: References): string[] {
  if (turns.every(({ id, dialog }) => id === undefined && !dialog.named))
    return [`its rows have no "id": give each one from ${items.path}`];
  try {
    const { missing, extra, duplicate } = faultyIds(answersOf(turns, [], items, false), items);
    return [
      missing.length > 0 &&
        `no response for ${missing.length} of the ${items.rows.size} ids of ${items.path}: add ${quoted(missing)}`,
      extra.length > 0 && `ids that are not in ${items.path}: remove ${quoted(extra)}`,
      duplicate.length > 0 && `ids with several responses: keep one for ${quoted(duplicate)}`,
    ].filter((problem) => typeof problem === 'string');
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [error.problem];
  }
}

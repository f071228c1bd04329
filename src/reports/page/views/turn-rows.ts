/** Which turns or dialogs the list holds, and in what order. */
import { binOf } from '../../../analysis/report/bins.js';
import type { Score } from '../../../analysis/report/data.js';
import type { State } from '../address.js';
import { type Detail, scoresOf, type Turn } from '../detail.js';
import { type ChosenMetric, sortedBy, times } from '../page.js';
import { finderOf } from '../text/marks.js';

export function filteredTurns(detail: Detail, state: State, { place }: ChosenMetric): Turn[] {
  const { agent, dialog, bin, only, search = '' } = state;
  const system = detail.systems.find(({ name }) => name === state.system);
  const bins = detail.histograms[place]?.bins;
  let turns = system?.turns ?? detail.turns;
  if (system?.agents.some(({ name }) => name === agent))
    turns = turns.filter((turn) => turn.dialog.agent.name === agent);
  if (dialog) turns = turns.filter((turn) => turn.dialog.name === dialog);
  if (only) turns = turns.filter(({ id }) => id === Number(only));
  if (bin && bins)
    turns = turns.filter(({ scores }) => scores[place] !== null && binOf(scores[place], bins) === Number(bin));
  return search.trim() ? matching(turns, detail.texts, search) : turns;
}

function matching(turns: readonly Turn[], texts: readonly string[], search: string): Turn[] {
  const found = texts.map(finderOf(search));
  const holds = (text: number): boolean => found[text];
  return turns.filter(
    (turn) =>
      turn.dialog.name === search.trim() ||
      holds(turn.response) ||
      turn.references.some(holds) ||
      turn.before.some(([text]) => holds(text)) ||
      [turn.findings, turn.call].some((entries) => entries?.some(([, text]) => holds(text))) ||
      (turn === turn.dialog.turns.at(-1) && turn.dialog.closing?.some(holds)),
  );
}

/** The value that a row is ordered by. */
export function valueOf(turn: Turn, { list }: State, { place }: ChosenMetric): Score {
  return (list === 'dialogs' ? scoresOf(turn.dialog) : turn.scores)[place];
}

/** In a list of dialogs, the first of a dialog's turns that pass the filters stands for it. */
export function sortedRows(turns: Turn[], state: State, metric: ChosenMetric): Turn[] {
  const rows = state.list === 'dialogs' ? turns.filter(({ dialog }, at) => dialog !== turns[at - 1]?.dialog) : turns;
  if (state.order === 'input') return rows;
  const sign = state.order === 'best' ? -metric.sign : metric.sign;
  return sortedBy(rows, (turn) => times(sign, valueOf(turn, state, metric)));
}

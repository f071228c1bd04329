import { contextOf, type Turn, type Utterance } from '../../hierarchy/levels.js';
import type { Run, ScoredCounts } from '../run.js';
import type { TurnRecord } from './manifest.js';
import type { FileColumn, FileTable } from './table-file.js';

/** What was said before a turn, without repeating the turn before it where the context goes on from that one. */
export function historyOf(turn: Turn): { continues?: Turn; utterances: Utterance[] } {
  const context = contextOf(turn);
  const { turns } = turn.dialog;
  const before = turns[turns.indexOf(turn) - 1] as Turn | undefined;
  const place = context.findLastIndex(
    ({ speaker, text, previous }) => speaker === 'agent' && previous === before?.context && text === before?.response,
  );
  return before && place >= 0 && before.index < turn.index
    ? { continues: before, utterances: context.slice(place + 1) }
    : { utterances: context };
}

const unlessEmpty = <Value extends object>(value: Value): Value | undefined =>
  Object.keys(value).length > 0 ? value : undefined;

function recordOf({ corpus, metrics, predictions, shard }: Run, turn: Turn): TurnRecord {
  const { dialog, index } = turn;
  const { continues, utterances } = historyOf(turn);
  const reasons = metrics.flatMap(({ id, columns }) => {
    const reason = columns.reasons.get(index);
    return reason === undefined ? [] : [[id, reason] as const];
  });
  const last = turn === dialog.turns.at(-1);
  return {
    system: dialog.agent.system.name,
    agent: dialog.agent.name,
    dialog: dialog.name,
    numbered: dialog.named ? undefined : true,
    turn: turn.number,
    id: turn.id,
    source: corpus.sources.indexOf(turn.source),
    line: turn.line,
    position: shard?.positions[index],
    continues: continues?.index,
    utterances: utterances.map(({ speaker, text }) => [speaker, text]),
    response: turn.response,
    references: unlessEmpty(turn.references),
    ratings: unlessEmpty(turn.ratings),
    meta: unlessEmpty(turn.meta),
    signals: turn.signals,
    referenceSignals: turn.referenceSignals,
    predicted: predictions?.[index],
    dialogRatings: last ? unlessEmpty(dialog.ratings) : undefined,
    closing: last ? unlessEmpty(dialog.closing) : undefined,
    reasons: unlessEmpty(Object.fromEntries(reasons)),
  };
}

/** Each turn whole, with its mergeable statistics: sums as they are, and counted items as rows of the vocabulary. */
export function recordsTable(run: Run, metadata: Record<string, string>): FileTable<Turn> {
  const statistics = run.metrics.map((scored): FileColumn<Turn> => ({
    name: `statistics.${scored.id}`,
    metadata: { version: String(scored.version) },
    ...(scored.kind === 'sums'
      ? { type: 'numbers', get: ({ index }) => (scored.columns.reasons.get(index) ? [] : scored.columns.get(index)) }
      : { type: 'indices', get: ({ index }) => scored.columns.idsOf(index) }),
  }));
  return {
    columns: [{ name: 'record', type: 'text', get: (turn) => JSON.stringify(recordOf(run, turn)) }, ...statistics],
    metadata,
    rows: () => run.corpus.turns,
  };
}

/** The counted items of each metric, in the order of their indices. */
export function vocabularyTable(
  { metrics }: Run,
  metadata: Record<string, string>,
): FileTable<readonly [string, string]> {
  const counted = metrics.filter((scored): scored is ScoredCounts => scored.kind === 'counts');
  return {
    columns: [
      { name: 'metric', type: 'text', get: ([id]) => id },
      { name: 'item', type: 'text', get: ([, item]) => item },
    ],
    metadata,
    *rows() {
      for (const { id, columns } of counted) for (const item of columns.vocabulary) yield [id, item];
    },
  };
}

import { mapTexts } from '../../hierarchy/call.js';
import { historyOf, type Turn } from '../../hierarchy/levels.js';
import { evidenceOf, type Run, type ScoredCounts } from '../run.js';
import { SHARED_TEXTS, type TurnRecord } from './manifest.js';
import type { FileColumn, FileTable } from './table-file.js';

/** The texts that records refer to, with their numbers. Making the records fills it. */
export type SharedTexts = Map<string, number>;

const unlessEmpty = <Value extends object>(value: Value): Value | undefined =>
  Object.keys(value).length > 0 ? value : undefined;

function recordOf({ corpus, metrics, predictions, shard }: Run, turn: Turn, texts: SharedTexts): TurnRecord {
  const numberOf = (text: string): string => String(texts.get(text) ?? texts.set(text, texts.size).size - 1);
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
    meta: mapTexts(unlessEmpty(turn.meta), numberOf),
    call: mapTexts(unlessEmpty(turn.call), numberOf),
    signals: turn.signals,
    referenceSignals: turn.referenceSignals,
    predicted: predictions?.[index],
    dialogRatings: last ? unlessEmpty(dialog.ratings) : undefined,
    closing: last ? unlessEmpty(dialog.closing) : undefined,
    reasons: unlessEmpty(Object.fromEntries(reasons)),
    evidence: evidenceOf(metrics, turn),
  };
}

/** Each turn whole, with its mergeable statistics: sums as they are, and counted items as rows of the vocabulary. */
export function recordsTable(run: Run, texts: SharedTexts, metadata: Record<string, string>): FileTable<Turn> {
  const statistics = run.metrics.map((scored): FileColumn<Turn> => ({
    name: `statistics.${scored.id}`,
    metadata: { version: String(scored.version) },
    ...(scored.kind === 'sums'
      ? { type: 'numbers', get: ({ index }) => (scored.columns.reasons.get(index) ? [] : scored.columns.get(index)) }
      : { type: 'indices', get: ({ index }) => scored.columns.idsOf(index) }),
  }));
  return {
    columns: [
      { name: 'record', type: 'text', get: (turn) => JSON.stringify(recordOf(run, turn, texts)) },
      ...statistics,
    ],
    metadata,
    rows: () => run.corpus.turns,
  };
}

/** The counted items of each metric, in the order of their indices, and then the shared texts as JSON. */
export function vocabularyTable(
  { metrics }: Run,
  texts: SharedTexts,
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
      for (const text of texts.keys()) yield [SHARED_TEXTS, JSON.stringify(text)];
    },
  };
}
